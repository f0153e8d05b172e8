"""Reads the atlas, the rulebook and the story out of a Meadow image."""

from ctypes import sizeof
from itertools import takewhile

import numpy as np

from ...bridge.controls import Direction
from ...bridge.facts import beaten, gone
from ...bridge.game import Machine
from ...bridge.geography import (
    Area,
    Atlas,
    Encounter,
    Link,
    LinkKind,
    Position,
    Specimen,
    Thing,
    ThingKind,
)
from ...bridge.io.errors import BadInput
from ...bridge.story import Story
from . import layout
from .layout import NEVER, NONE, AreaRecord, Exit, Kind, Place, Rules, ThingRecord
from .rulebook import MeadowRulebook

# What players who know other games call a building, by who works there.
_BUILDINGS = {Kind.HEALER: ("Center", "Healer"), Kind.SHOP: ("Mart", "Store")}
_ROLES = {Kind.HEALER: ("nurse",), Kind.SHOP: ("clerk", "shopkeeper"), Kind.STORAGE: ("PC", "storage chest")}


def recognises(image: bytes) -> bool:
    """Whether the image has Meadow's title."""
    return image.startswith(layout.TITLE, layout.TITLE_OFFSET)


def check_state(image: bytes, machine: Machine) -> None:
    """Raises BadInput unless the state is from this world. The engine keeps its rules in memory."""
    held = bytes(machine.memory[layout.RULES_ADDRESS : layout.RULES_ADDRESS + sizeof(Rules)])
    if not image.startswith(held, layout.RULES_OFFSET):
        raise BadInput("It is from another game or world. Give that run's --seed, or its cartridge.")


def checksum(image: bytes | bytearray) -> bytes:
    """The header's sum of every other byte."""
    at = layout.CHECKSUM_OFFSET
    total = int(np.frombuffer(image, np.uint8).sum()) - sum(image[at : at + 2])
    return (total & 0xFFFF).to_bytes(2, "big")


class MeadowRom:
    """A parsed Meadow image: its atlas, rulebook and story.

    `areas` is in the engine's order, as are each area's things.
    """

    def __init__(self, image: bytes) -> None:
        if len(image) <= layout.RULES_OFFSET or not image.startswith(checksum(image), layout.CHECKSUM_OFFSET):
            raise BadInput("This Meadow cartridge is damaged or cut short. Copy it again, or use its seed.")
        self._rules = Rules.from_buffer_copy(image, layout.RULES_OFFSET)
        self.rulebook = MeadowRulebook(self._rules)
        blobs = [span.read(image) for span in self._rules.areas[: self._rules.area_count]]
        self._records = [AreaRecord.from_buffer_copy(blob) for blob in blobs]
        self._area_ids = [layout.slug(record.name.decode()) for record in self._records]
        self.roles = np.array(self._rules.roles, np.uint8)
        self.areas = tuple(map(self._area, self._records, blobs))
        self.atlas = Atlas({area.id: area for area in self.areas})
        self.start = self.position(self._rules.start)
        self.flag_facts = self._flag_facts()
        story = Story.model_validate_json(self._rules.story.read(image))
        self.story = story.model_copy(update={"leaders": self._leaders()})

    def position(self, place: Place) -> Position:
        return Position(self._area_ids[place.area], place.x, place.y)

    def _area(self, record: AreaRecord, blob: bytes) -> Area:
        name = record.name.decode()
        terrain = np.frombuffer(blob, np.uint8, record.width * record.height, sizeof(AreaRecord))
        tiles = self.roles[terrain].reshape(record.height, record.width)
        slots = (
            list(zip(record.wild_species, record.wild_levels, strict=True)) if record.encounter_rate else []
        )
        return Area(
            layout.slug(name),
            name,
            tiles,
            np.zeros_like(tiles),
            links=tuple(self._link(record, way) for way in record.exits[: record.exit_count]),
            things=tuple(self._thing(name, thing) for thing in record.things[: record.thing_count]),
            wild=tuple(
                Encounter(self.rulebook.species_names[species], level, slots.count((species, level)) / 4)
                for species, level in dict.fromkeys(slots)
            ),
            encounter_rate=record.encounter_rate / 256,
            outdoors=bool(record.outdoors),
            aliases=tuple(
                f"{name.rpartition(' ')[0]} {word}"
                for thing in record.things[: record.thing_count]
                for word in _BUILDINGS.get(thing.kind, ())
            ),
        )

    def _link(self, record: AreaRecord, way: Exit) -> Link:
        push = None if way.push == NONE else Direction(way.push)
        kind = LinkKind.EDGE if push is not None and record.outdoors else LinkKind.WARP
        return Link((way.x, way.y), self.position(way.to), kind, push)

    def _thing(self, area_name: str, record: ThingRecord) -> Thing:
        goods = list(takewhile(lambda good: good != NONE, record.goods))
        items, species = self.rulebook.item_names, self.rulebook.species_names
        team = zip(goods[::2], goods[1::2], strict=True) if record.kind == Kind.TRAINER else ()
        return Thing(
            layout.thing_id(area_name, record),
            ThingKind[Kind(record.kind).name],
            record.name.decode(),
            Position(layout.slug(area_name), record.x, record.y),
            wanders=bool(record.wanders),
            item=items[goods[0]] if record.kind == Kind.ITEM else None,
            stock=tuple(items[good] for good in goods) if record.kind == Kind.SHOP else (),
            party=tuple(Specimen(species[kind], level) for kind, level in team),
            aliases=(record.name.decode(), *_ROLES[record.kind]) if record.kind in _ROLES else (),
        )

    def _leaders(self) -> tuple[str, ...]:
        return tuple(
            thing.id
            for area, record in zip(self.areas, self._records, strict=True)
            for thing, raw in zip(area.things, record.things, strict=False)
            if thing.party and raw.done_flag in layout.MILESTONE_FLAGS.values()
        )

    def _flag_facts(self) -> tuple[tuple[int, str], ...]:
        """Each flag with a fact that holds while it is set."""
        facts = [(flag, name) for name, flag in layout.MILESTONE_FLAGS.items()]
        for area, record in zip(self.areas, self._records, strict=True):
            for thing, raw in zip(area.things, record.things, strict=False):
                done = beaten if raw.kind == Kind.TRAINER else layout.settled
                facts.append((raw.done_flag, done(thing.id)))
                facts.append((raw.asked_flag, layout.asked(thing.id)))
                facts.append((raw.gone_flag, gone(thing.id)))
        return tuple((flag, fact) for flag, fact in facts if flag != NEVER)

"""People, items, signs and devices, with the bits in memory that say what has become of each."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ....bridge.controls import Direction
from ....bridge.facts import beaten, gone
from ....bridge.geography import Position, Specimen, Thing, ThingKind
from ...banks import offset_of
from ...pokemon.maps import sight_of, thing_ids
from ..addresses import Addresses
from ..story.flags import SCRIPTED_TRAINERS
from .image import Rom
from .maps import RawMap, Sprite
from .places import MAP_NUMBERS, SPRITE_LABELS
from .rulebook import RedRulebook
from .trainers import FIRST_TRAINER, TRAINER_CLASSES, read_opponents, read_party

_NURSE, _SHOP, _VENDING = 0xFF, 0xFE, 0xF5  # the first byte of such a text
_LOADS_TRAINER = bytes([0x08, 0x21])  # a text that runs code, which first points at a trainer's entry
_FACES_DOWN = 0xD0
_OTHER_HEALERS = {"home-1f/mom"}
_OBJECTS = ("ball", "fossil", "paper", "book", "clipboard", "amber")


def _devices(at: Addresses) -> dict[int, tuple[str, ThingKind, Direction | None]]:
    """By the routine that each runs."""
    return {
        at.OpenPokemonCenterPC: ("pc", ThingKind.STORAGE, Direction.UP),
        at.GymTrashScript: ("bin", ThingKind.DEVICE, None),
        at.PrintCinnabarQuiz: ("quiz", ThingKind.DEVICE, Direction.UP),
        at.BillsHousePC: ("computer", ThingKind.DEVICE, Direction.UP),
        **dict.fromkeys(
            (
                at.Mansion1Script_Switches,
                at.Mansion2Script_Switches,
                at.Mansion3Script_Switches,
                at.Mansion4Script_Switches,
            ),
            ("switch", ThingKind.DEVICE, Direction.UP),
        ),
    }


@dataclass
class ObjectTable:
    """Every person, item, sign and device in the game, with the indices that find each in memory.

    A bit is counted from address zero: eight to a byte.
    """

    things: dict[int, list[Thing]] = field(default_factory=dict)  # by map number
    sprites: dict[int, list[str]] = field(default_factory=dict)  # ids in the order of a map's sprite slots
    speakers: dict[tuple[int, int], str] = field(default_factory=dict)  # by map and text number
    bits: dict[str, int] = field(default_factory=dict)  # by fact
    arguments: dict[str, int] = field(default_factory=dict)  # what the cartridge tells a device


class _Found(NamedTuple):
    thing: Thing  # its id is still a bare label
    text: int | None = None
    gone_bit: int | None = None
    beaten_bit: int | None = None
    argument: int | None = None
    trainer: tuple[int, int] | None = None  # class and number


def _label(name: str) -> str:
    return re.sub(
        "[^a-z0-9]+", "-", name.lower().replace("é", "e").replace("♀", "-f").replace("♂", "-m")
    ).strip("-")


class _Reader:
    def __init__(self, rom: Rom, rules: RedRulebook) -> None:
        self._rom, self._rules, self._at = rom, rules, rom.at
        self._devices = _devices(rom.at)
        self._classes = ["", *rom.names(self._at.TrainerNames, TRAINER_CLASSES)]
        self._toggles = {
            (row[0], row[1]): 8 * self._at.wToggleableObjectFlags + place
            for place, row in enumerate(rom.rows(self._at.ToggleableObjectStates, 3))
        }
        self._hidden_bits = {
            tuple(row): 8 * self._at.wObtainedHiddenItemsFlags + place
            for place, row in enumerate(rom.rows(self._at.HiddenItemCoords, 3))
        }

    def _script(self, raw: RawMap, text: int) -> int:
        # This shop has a second table of texts, for when it is open.
        table = (
            self._at.ViridianMart_TextPointers2 if raw.number == MAP_NUMBERS["viridian-mart"] else raw.texts
        )
        return self._rom.follow(table + 2 * (text - 1))

    def _item_names(self, numbers: bytes) -> tuple[str, ...]:
        return tuple(self._rules.item_by_number[number].name for number in numbers)

    def sprite(self, raw: RawMap, slot: int, sprite: Sprite) -> _Found:
        rom, label = self._rom, SPRITE_LABELS[sprite.picture]
        script = self._script(raw, sprite.text)
        kind = ThingKind.DEVICE if label in _OBJECTS else ThingKind.PERSON
        thing = Thing(
            label, kind, label.replace("-", " "), Position(raw.id, *sprite.cell), wanders=sprite.wanders
        )
        beaten_bit = trainer = None
        if sprite.item:
            name = self._rules.item_by_number[sprite.item].name
            thing = replace(thing, id=_label(name), kind=ThingKind.ITEM, name="item ball", item=name)
        elif sprite.opponent and sprite.opponent[0] > FIRST_TRAINER:
            trainer_class = sprite.opponent[0] - FIRST_TRAINER
            if label != "rival":  # his parties are chosen by the scenes that he plays in
                name, trainer = self._classes[trainer_class], (trainer_class, sprite.opponent[1])
                party = read_party(self._rules, *trainer)
                thing = replace(thing, id=_label(name), kind=ThingKind.TRAINER, name=name, party=party)
            if rom.read(script, 2) == _LOADS_TRAINER and rom.image[entry := rom.follow(script + 2)] == slot:
                beaten_bit = 8 * rom.word(entry + 2) + slot
                thing = replace(thing, sight=sight_of(rom.image[entry + 1] >> 4, sprite.facing - _FACES_DOWN))
        elif sprite.opponent:
            one = Specimen(self._rules.species_names[sprite.opponent[0]], sprite.opponent[1])
            thing = replace(thing, id=_label(one.species), kind=ThingKind.CREATURE, party=(one,))
        elif label == "boulder":
            thing = replace(thing, kind=ThingKind.BOULDER)
        elif rom.image[script] == _NURSE or f"{raw.id}/{label}" in _OTHER_HEALERS:
            thing = replace(thing, kind=ThingKind.HEALER)
        elif rom.image[script] == _SHOP:
            thing = replace(thing, kind=ThingKind.SHOP, stock=self._item_names(rom.until(script + 2)))
        return _Found(thing, sprite.text, self._toggles.get((raw.number, slot)), beaten_bit, trainer=trainer)

    def signs(self, raw: RawMap) -> list[_Found]:
        found = []
        for cell, text in raw.signs:
            thing = Thing("sign", ThingKind.SIGN, "sign", Position(raw.id, *cell), solid=False)
            if self._rom.image[self._script(raw, text)] == _VENDING:
                stock = self._item_names(self._rom.read(self._at.VendingPrices, 12)[::4])
                thing = replace(
                    thing, id="machine", kind=ThingKind.DEVICE, name="vending machine", stock=stock
                )
            elif raw.id.endswith("elevator"):
                thing = replace(thing, id="panel", kind=ThingKind.DEVICE, name="lift panel")
            found.append(_Found(thing, text))
        return found

    def hidden(self, raw: RawMap) -> list[_Found]:
        rom, found = self._rom, []
        place = rom.until(self._at.HiddenEventMaps).find(raw.number)
        rows = rom.rows(rom.follow(self._at.HiddenEventPointers + 2 * place), 6) if place >= 0 else ()
        for y, x, argument, bank, low, high in rows:
            routine, position = offset_of(bank, high << 8 | low), Position(raw.id, x, y)
            if not raw.contains((x, y)):
                continue
            if routine == self._at.HiddenItems:
                name = self._rules.item_by_number[argument].name
                label = f"hidden-{_label(name)}"
                thing = Thing(label, ThingKind.HIDDEN_ITEM, "hidden item", position, solid=False, item=name)
                found.append(_Found(thing, gone_bit=self._hidden_bits.get((raw.number, y, x))))
            elif routine in self._devices:
                label, kind, faced = self._devices[routine]
                # Marts and others list a PC that they do not have.
                if label != "pc" or raw.id.endswith(("center", "lobby")):
                    thing = Thing(label, kind, label, position, solid=False, faced=faced)
                    found.append(_Found(thing, argument=argument))
        return found


def read_objects(rom: Rom, maps: dict[int, RawMap], rules: RedRulebook) -> ObjectTable:
    """Gives every object of every map a role and an id."""
    reader, objects = _Reader(rom, rules), ObjectTable()
    for raw in maps.values():
        found = [reader.sprite(raw, slot, sprite) for slot, sprite in enumerate(raw.sprites, 1)]
        found += reader.signs(raw) + reader.hidden(raw)
        things = objects.things[raw.number] = []
        for one, thing_id in zip(found, thing_ids(raw.id, [one.thing.id for one in found]), strict=True):
            thing = replace(one.thing, id=thing_id, opponents=read_opponents(rules, thing_id, one.trainer))
            if thing.id in SCRIPTED_TRAINERS:
                objects.bits[beaten(thing.id)] = 8 * rom.at.wEventFlags + SCRIPTED_TRAINERS[thing.id]
            elif one.beaten_bit is not None:
                objects.bits[beaten(thing.id)] = one.beaten_bit
            elif thing.kind is ThingKind.TRAINER and one.gone_bit is not None:
                objects.bits[beaten(thing.id)] = one.gone_bit  # he leaves once he has lost
            if one.gone_bit is not None:
                objects.bits[gone(thing.id)] = one.gone_bit
            if one.text is not None:
                objects.speakers.setdefault((raw.number, one.text), thing.id)
            if one.argument is not None:
                objects.arguments[thing.id] = one.argument
            things.append(thing)
        objects.sprites[raw.number] = [thing.id for thing in things[: len(raw.sprites)]]
    return objects

"""People, items, signs and devices, with the flags that say what has become of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ....bridge.controls import Direction
from ....bridge.facts import beaten, gone
from ....bridge.geography import Cell, Position, Specimen, Thing, ThingKind
from ...banks import BANK, Image
from ...pokemon.maps import sight_of, thing_ids
from ...pokemon.text import END
from .. import addresses as at
from .maps import NO_FLAG, Fixture, RawMap, Sprite
from .places import sprite_label
from .rulebook import CrystalRulebook
from .scripts import Command, Op, commands, first
from .terrain import COMPUTER, WHIRLPOOLS
from .text import decode
from .trainers import read_opponents, read_team

UP, DOWN, LEFT, RIGHT = Direction
TRAINER_CLASSES, ANY_TIME = 67, 7
_ITEM_BALL, _TRAINER = 1, 2  # kinds of sprite
_HIDDEN_ITEM, _FACED = 7, {1: UP, 2: DOWN, 3: RIGHT, 4: LEFT}  # kinds of fixture
_WANDERS, _FACES_DOWN, _ROCK, _BOULDER = (0x02, 0x04, 0x05, 0x24), 0x06, 0x18, 0x19  # movements
_NURSE = 0  # among the common scripts
_MART, _PHARMACY = 0, 3  # kinds of shop; the second buys nothing
_OTHER_HEALERS = {("route-26-rest-house", 0)}
VENDING_FLOOR = "goldenrod-store-6f"
_DEVICES = {
    "goldenrod-store-lift": {(3, 0): "panel"},
    "goldenrod-tunnel": {(18, 6): "door"},
    "hideout-b1f": {(19, 11): "switch"},
    "hideout-b2f": {(14, 12): "door"},
    "hideout-b3f": {(10, 9): "door"},
    "radio-tower-3f": {(14, 2): "card-slot"},
    "switch-room": {(16, 1): "switch", (10, 1): "switch", (2, 1): "switch", (20, 11): "master-switch"},
}
# The forest's stray bird is one sprite that runs from perch to perch. Each perch is a thing, with a way to
# face it from which the bird runs on towards its owner.
BIRD_SLOT = "ilex-forest", 0
_PERCHES = (
    *(((14, 31), None), ((15, 25), DOWN), ((20, 24), DOWN), ((29, 22), RIGHT), ((28, 31), DOWN)),
    *(((24, 35), LEFT), ((22, 31), UP), ((15, 29), DOWN), ((10, 35), LEFT), ((6, 28), None)),
)
PERCHES = tuple(f"ilex-forest/stray-bird-{number}" for number in range(1, len(_PERCHES) + 1))


@dataclass
class ObjectTable:
    """Every person, item, sign and device in the game, with the indices that find each in memory."""

    things: dict[str, list[Thing]] = field(default_factory=dict)  # by area
    slots: dict[str, list[Thing]] = field(default_factory=dict)  # by area, in the order of its sprites
    flags: dict[str, int] = field(default_factory=dict)  # by fact
    times: dict[str, int] = field(default_factory=dict)  # for those that are not there all day
    opponents: dict[str, tuple[int, int]] = field(default_factory=dict)  # a trainer's class and number
    rocks: list[Thing] = field(default_factory=list)
    whirlpools: list[Thing] = field(default_factory=list)


class _Found(NamedTuple):
    thing: Thing  # its id is still a bare label
    gone_flag: int = NO_FLAG
    beaten_flag: int = NO_FLAG
    opponent: tuple[int, int] | None = None


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower().replace("é", "e").replace("'", ""))) or "stranger"


class _Reader:
    def __init__(self, rom: Image, rules: CrystalRulebook, raw: RawMap, classes: list[str]) -> None:
        self._rom, self._rules, self._raw, self._classes = rom, rules, raw, classes

    def _plain(self, label: str, kind: ThingKind, cell: Cell, solid: bool = False) -> Thing:
        return Thing(label, kind, label.replace("-", " "), Position(self._raw.id, *cell), solid)

    def _trainer(self, thing: Thing, group: int, number: int) -> Thing:
        name, team = read_team(self._rules, group, number)
        party = tuple(Specimen(one.species, one.level) for one in team)
        called = f"{self._classes[group - 1]} {name}".title()
        return replace(thing, id=_slug(name), kind=ThingKind.TRAINER, name=called, party=party)

    def _scripted(self, thing: Thing, script: list[Command], flag: int) -> _Found:
        rom, rules = self._rom, self._rules
        if (load := first(script, Op.LOAD_TRAINER)) and (won := first(script, Op.SET_EVENT, load.offset)):
            opponent = load.arguments[0], load.arguments[1]
            return _Found(self._trainer(thing, *opponent), flag, won.word, opponent)
        if (wild := first(script, Op.LOAD_WILD)) and thing.id in ("creature", "odd-tree"):
            met = Specimen(rules.species_names[wild.arguments[0]], wild.arguments[1])
            label = _slug(met.species) if thing.id == "creature" else thing.id
            named = self._plain(label, ThingKind.CREATURE, thing.position.cell, solid=True)
            return _Found(replace(named, party=(met,)), flag)
        if script[0].op == Op.JUMP_COMMON and script[0].word == _NURSE:
            return _Found(replace(thing, kind=ThingKind.HEALER), flag)
        if shops := [one for one in script if one.op == Op.SHOP and one.arguments[0] in (_MART, _PHARMACY)]:
            # Some add to their stock as the story goes on. The shortest list always holds.
            stock = min((rom.until(rom.follow(at.Marts + 2 * one.word) + 1) for one in shops), key=len)
            kind = ThingKind.SHOP if shops[0].arguments[0] == _MART else thing.kind
            return _Found(replace(thing, kind=kind, stock=tuple(rules.item_names[n] for n in stock)), flag)
        return _Found(thing, flag)

    def sprite(self, slot: int, sprite: Sprite) -> _Found:
        rom = self._rom
        thing = self._plain(sprite_label(sprite.picture), ThingKind.PERSON, sprite.cell, solid=True)
        thing = replace(thing, wanders=sprite.movement in _WANDERS)
        if sprite.kind == _ITEM_BALL:
            item = self._rules.item_names[rom.image[sprite.script]]
            return _Found(replace(thing, id=_slug(item), kind=ThingKind.ITEM, item=item), sprite.flag)
        if sprite.kind == _TRAINER and sprite.script >= BANK:  # one has no party, and only acts in a scene
            opponent = rom.image[sprite.script + 2], rom.image[sprite.script + 3]
            thing = replace(thing, sight=sight_of(sprite.sight, sprite.movement - _FACES_DOWN))
            return _Found(self._trainer(thing, *opponent), sprite.flag, rom.word(sprite.script), opponent)
        if sprite.movement == _ROCK:
            return _Found(self._plain("rock", ThingKind.DEVICE, sprite.cell))
        if sprite.movement == _BOULDER:
            return _Found(replace(thing, kind=ThingKind.BOULDER), sprite.flag)
        if (self._raw.id, slot) in _OTHER_HEALERS:
            return _Found(replace(thing, kind=ThingKind.HEALER))
        return self._scripted(thing, commands(rom, sprite.script), sprite.flag)

    def fixture(self, fixture: Fixture) -> _Found:
        if fixture.kind == _HIDDEN_ITEM:
            item = self._rules.item_names[self._rom.image[fixture.script + 2]]
            thing = self._plain(f"hidden-{_slug(item)}", ThingKind.HIDDEN_ITEM, fixture.cell)
            return _Found(replace(thing, name="hidden item", item=item), self._rom.word(fixture.script))
        label = _DEVICES.get(self._raw.id, {}).get(fixture.cell)
        thing = self._plain(label or "sign", ThingKind.DEVICE if label else ThingKind.SIGN, fixture.cell)
        if self._raw.id == VENDING_FLOOR:
            gifts = (one for one in commands(self._rom, fixture.script) if one.op == Op.GIVE_ITEM)
            thing = replace(thing, stock=tuple(self._rules.item_names[one.arguments[0]] for one in gifts))
        return _Found(replace(thing, faced=_FACED.get(fixture.kind)))

    def furniture(self) -> Iterator[_Found]:
        """What the game knows by the ground's code."""
        for y, x in np.argwhere(self._raw.ground == COMPUTER).tolist():
            if self._raw.id.endswith("-center"):
                yield _Found(replace(self._plain("pc", ThingKind.STORAGE, (x, y)), faced=UP))
        for y, x in np.argwhere(np.isin(self._raw.ground, WHIRLPOOLS)).tolist():
            yield _Found(self._plain("whirlpool", ThingKind.DEVICE, (x, y)))


def _perches(bird: Thing) -> Iterator[Thing]:
    for name, (cell, faced) in zip(PERCHES, _PERCHES, strict=True):
        yield replace(bird, id=name, name="stray bird", position=Position(BIRD_SLOT[0], *cell), faced=faced)


def read_objects(rom: Image, maps: dict[str, RawMap], rules: CrystalRulebook) -> ObjectTable:
    """Gives every object of every map a role and an id."""
    objects, classes = (
        ObjectTable(),
        list(map(decode, rom.strings(at.TrainerClassNames, TRAINER_CLASSES, END))),
    )
    for area, raw in maps.items():
        reader = _Reader(rom, rules, raw, classes)
        found = [reader.sprite(*pair) for pair in enumerate(raw.sprites)]
        found += [
            *(reader.fixture(one) for one in raw.fixtures if raw.contains(one.cell)),
            *reader.furniture(),
        ]
        things, labels = [], [one.thing.id for one in found]
        for one, label, thing_id in zip(found, labels, thing_ids(area, labels), strict=True):
            thing = replace(one.thing, id=thing_id, opponents=read_opponents(rules, thing_id, one.opponent))
            things.append(thing)
            for fact, flag in ((gone(thing.id), one.gone_flag), (beaten(thing.id), one.beaten_flag)):
                objects.flags |= {} if flag == NO_FLAG else {fact: flag}
            objects.opponents |= {thing.id: one.opponent} if one.opponent else {}
            objects.rocks += [thing] * (label == "rock")
            objects.whirlpools += [thing] * (label == "whirlpool")
        objects.slots[area] = things[: len(raw.sprites)]
        for thing, sprite in zip(things, raw.sprites, strict=False):
            objects.times |= {} if sprite.times & ANY_TIME == ANY_TIME else {thing.id: sprite.times}
        if area == BIRD_SLOT[0]:
            things += _perches(things.pop(BIRD_SLOT[1]))
        objects.things[area] = [thing for thing in things if raw.contains(thing.position.cell)]
    return objects

"""A game drawn in text, with the rules of walking and nothing else. It is its own machine."""

from collections import deque

import numpy as np
from tallgrass.bridge.controls import Direction, hold, wait
from tallgrass.bridge.facts import Ability, gone, holds
from tallgrass.bridge.game import Speech
from tallgrass.bridge.geography import Area, Atlas, Position, Thing, ThingKind, Tile, ledge
from tallgrass.bridge.snapshot import Mode, Question, Snapshot

TILES = {"#": Tile.WALL, ".": Tile.FLOOR, ",": Tile.GRASS, "~": Tile.WATER, "T": Tile.OBSTACLE}
TILES |= {"v": Tile.LEDGE_DOWN, "=": Tile.COUNTER, "_": Tile.ICE}


def area(name, drawing, **fields):
    tiles = np.array([[TILES[glyph] for glyph in row] for row in drawing.split()], np.uint8)
    return Area(name, name, tiles, np.zeros_like(tiles), **fields)


def thing(name, x, y, kind=ThingKind.PERSON, **fields):
    where, label = name.split("/")
    return Thing(name, kind, label, Position(where, x, y), **fields)


def atlas(*areas, levers=()):
    return Atlas({one.id: one for one in areas}, tuple(levers))


class NoRules:
    species = moves = items = {}  # noqa: RUF012


class DrawnGame:
    rulebook = NoRules()

    def __init__(self, world, start, facts=(), guards=()):
        self.atlas, self.position, self.facts, self.guards = world, Position(*start), set(facts), guards
        self.frame, self.pushing, self.cut = 0, False, {}
        self.places = {name: one.position for name, one in world.things.items()}
        self.pages, self.said, self.speaker = deque(), [], None
        self.words = {}  # by thing: its pages, of which a Question waits for an answer
        self.answers, self.used = [], []
        self.each_frame = lambda: None

    def run(self, press):
        self.frame += press.frames
        self.each_frame()

    def mode(self):
        if not self.pages:
            return Mode.FREE
        return Mode.QUESTION if isinstance(self.pages[0], Question) else Mode.TEXT

    def in_battle(self):
        return False

    def _actors(self):
        return {
            name: place.cell
            for name, place in self.places.items()
            if place.area == self.position.area
            and self.atlas.things[name].solid
            and gone(name) not in self.facts
        }

    def snapshot(self):
        return Snapshot(
            self.mode(),
            self.position,
            facts=frozenset(self.facts),
            actors=self._actors(),
            altered=dict(self.cut),
            question=self.pages[0] if self.mode() is Mode.QUESTION else None,
            pushing=self.pushing,
        )

    def screen_text(self):
        return str(self.pages[0]) if self.pages else ""

    def take_speech(self):
        speech = Speech(self.speaker, " ".join(self.said)) if self.said else None
        self.said, self.speaker = [], None
        return speech

    def idle(self, frames):
        yield wait(frames)

    def advance(self):
        yield hold("a", frames=2)
        self.said.append(self.pages.popleft())

    def answer(self, choice):
        yield hold("a", frames=2)
        self.answers.append(self.pages.popleft().choices[choice])
        self._operate(self.speaker)

    def _tile(self, position):
        here = self.atlas.areas[position.area]
        if not (0 <= position.x < here.tiles.shape[1] and 0 <= position.y < here.tiles.shape[0]):
            return Tile.WALL
        for door in here.doors:
            if position.cell in door.cells:
                return Tile.FLOOR if holds(door.open_when, self.facts) else Tile.WALL
        return self.cut.get(position.cell, here.tiles[position.y, position.x])

    def _take(self, cell, push, ability=None):
        for link in self.atlas.areas[self.position.area].links:
            ready = holds(link.needs + (link.prepare.result if link.prepare else ()), self.facts)
            if (link.cell, link.push, link.ability) == (cell, push, ability) and ready:
                self.position, self.cut, self.pushing = link.target, {}, False
                return True
        return False

    def _apply(self, terms):
        for term in terms:
            (self.facts.discard if term[0] == "!" else self.facts.add)(term.removeprefix("!"))

    def _push(self, boulder, end):
        if self.pushing and self._tile(end) == Tile.FLOOR and end.cell not in self._actors().values():
            self.places[boulder] = end
            for lever in self.atlas.levers:
                if lever.plate == end:
                    self._apply(lever.result)

    def step(self, direction):
        yield hold(direction.button, frames=16)
        if self._take(self.position.cell, direction):
            return
        ahead = self.position.ahead(direction)
        if self._tile(ahead) == ledge(direction):
            ahead = ahead.ahead(direction)
        for name, cell in self._actors().items():
            if cell == ahead.cell:
                if self.atlas.things[name].kind is ThingKind.BOULDER:
                    self._push(name, ahead.ahead(direction))
                return
        afloat = bool(self._tile(self.position) == Tile.WATER)
        if self._tile(ahead) not in (Tile.FLOOR, Tile.GRASS, Tile.ICE, *([Tile.WATER] * afloat)):
            return
        for gate in self.guards:
            if gate.area == ahead.area and ahead.cell in gate.cells and not holds(gate.needs, self.facts):
                self.pages.append(gate.about)
                return
        self.position = ahead
        if not self._take(ahead.cell, None) and self._tile(ahead) == Tile.ICE:
            yield from self.step(direction)

    def _operate(self, name):
        here = self.atlas.areas[self.position.area]
        for operation in (*(door.opener for door in here.doors), *(link.prepare for link in here.links)):
            if operation and operation.thing == name and holds(operation.needs, self.facts):
                given = tuple(self.answers[len(self.answers) - len(operation.answers) :])
                if given == operation.answers:
                    self._apply(operation.result)

    def interact(self, direction):
        yield hold("a", frames=2)
        ahead = self.position.ahead(direction)
        if self._tile(ahead) == Tile.COUNTER:
            ahead = ahead.ahead(direction)
        name = next((name for name, place in self.places.items() if place == ahead), None)
        if name is None:
            return
        self.speaker = name
        self.pages.extend(self.words.get(name, ["Hello."]))
        if self.atlas.things[name].kind is ThingKind.ITEM and "bag-full" not in self.facts:
            self.facts.add(gone(name))
        self._operate(name)
        for lever in self.atlas.levers:
            if lever.thing == name and lever.plate is None and holds(lever.needs, self.facts):
                self._apply(lever.result)
                break

    def use_ability(self, ability, direction=None, area=None):
        yield wait(100)
        self.used.append(ability)
        if ability is Ability.CUT:
            self.cut[self.position.ahead(direction).cell] = Tile.FLOOR
        elif ability is Ability.SWIM:
            self.position = self.position.ahead(direction)
        elif ability is Ability.FLY:
            self.position = Position(area, *self.atlas.areas[area].landing)
        elif ability is Ability.CLIMB:
            self._take(self.position.cell, direction, ability)
        self.pushing |= ability is Ability.PUSH
        return True


UP, DOWN, LEFT, RIGHT = Direction

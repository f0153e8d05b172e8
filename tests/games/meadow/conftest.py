"""A small player of Meadow that uses the adapter alone, so that a failure here is Meadow's."""

from collections import deque
from functools import cache

import pytest
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.facts import Ability, can, gone, holds
from tallgrass.bridge.geography import Position, ThingKind, Tile, ledge
from tallgrass.bridge.snapshot import Fight, Mode, Switch
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.meadow import MeadowGame, build_cartridge

cartridge = cache(build_cartridge)


def tile_at(atlas, at):
    tiles = atlas.areas[at.area].tiles
    return tiles[at.y, at.x] if 0 <= at.y < tiles.shape[0] and 0 <= at.x < tiles.shape[1] else Tile.WALL


def explore(atlas, gates, start, facts, occupied=()):
    """Yields each position that can be walked to, nearest first, with the steps that lead there."""
    ground = {Tile.FLOOR, Tile.GRASS, *([Tile.OBSTACLE] if can(Ability.CUT) in facts else [])}
    shut = {Position(gate.area, *at) for gate in gates if not holds(gate.needs, facts) for at in gate.cells}
    shut |= {one.position for one in atlas.things.values() if not (one.wanders or gone(one.id) in facts)}
    shut |= set(occupied)
    links = {
        (Position(id, *way.cell), way.push): way.target
        for id, area in atlas.areas.items()
        for way in area.links
    }
    seen, frontier = {start}, deque([(start, ())])
    while frontier:
        here, steps = frontier.popleft()
        yield here, steps
        for direction in Direction:
            there = here.ahead(
                direction, 2 if tile_at(atlas, here.ahead(direction)) == ledge(direction) else 1
            )
            there = links.get((here, direction)) or links.get((there, None)) or there
            if there not in seen and there not in shut and tile_at(atlas, there) in ground:
                seen.add(there)
                frontier.append((there, (*steps, (direction, there))))


def facing(atlas, here, target):
    """The way to face from here to speak to what is at `target`, if there is one."""
    if here.area != target.area:
        return None
    for direction in Direction:
        if here.ahead(direction, 2 if tile_at(atlas, here.ahead(direction)) == Tile.COUNTER else 1) == target:
            return direction


class Driver:
    def __init__(self, seed, luck=0):
        self.emulator = Emulator(cartridge(seed))
        self.game = MeadowGame(cartridge(seed), self.emulator, luck)
        self.atlas, self.gates = self.game.atlas, self.game.story.backbone.gates
        self.after_press = lambda: None

    @property
    def now(self):
        return self.game.snapshot()

    def run(self, routine):
        try:
            while True:
                self.emulator.run(next(routine))
                assert self.emulator.frame < 300_000
                self.after_press()
        except StopIteration as end:
            return end.value

    def best_attack(self):
        battle = self.now.battle
        moves = battle.mine.moves
        harm = [
            bool(move.pp) * self.game.rulebook.damage(battle.mine, battle.foe, move.name).high
            for move in moves
        ]
        return Fight(harm.index(max(harm)))

    def carry_on(self, until=(Mode.FREE, Mode.SHOP), answer=0):
        """Reads, answers and fights."""
        game = self.game
        for _ in range(2000):
            mode = game.mode()
            if mode in until:
                return
            if mode is Mode.TITLE:
                self.run(game.begin())
            elif mode is Mode.QUESTION:
                self.run(game.answer(answer))
            elif mode is Mode.COMMAND:
                self.run(game.act(self.best_attack()))
            elif mode is Mode.REPLACE:
                self.run(game.act(Switch(next(at for at, one in enumerate(self.now.party) if one.hp))))
            elif mode is Mode.FORGET:
                powers = [
                    game.rulebook.moves[move.name] for move in self.now.party[self.now.lesson.member].moves
                ]
                self.run(
                    game.forget(min(range(4), key=lambda at: (bool(powers[at].ability), powers[at].power)))
                )
            else:
                self.run(game.advance())
        raise AssertionError(f"stuck in {game.mode()}")

    def head_for(self, arrived):
        """Walks until it arrives or anything unforeseen happens."""
        now = self.now
        people = [Position(now.position.area, *cell) for cell in now.actors.values()]
        ways = explore(self.atlas, self.gates, now.position, now.facts, people)
        # With a wanderer in the only way there is none.
        for direction, expected in next((steps for at, steps in ways if arrived(at)), ()):
            ahead = now.position.ahead(direction)
            if tile_at(self.atlas, ahead) == Tile.OBSTACLE and ahead.cell not in now.altered:
                assert self.run(self.game.use_ability(Ability.CUT, direction))
            self.run(self.game.step(direction))
            now = self.now
            if now.position != expected or now.mode is not Mode.FREE:
                return
        self.run(self.game.idle(1))

    def walk(self, arrived):
        while not arrived(self.now.position):
            self.head_for(arrived)
            self.carry_on()

    def approach(self, *things):
        """Walks up to the nearest of them, and returns the way to face."""

        def aim(at):
            aims = (facing(self.atlas, at, spot) for spot in spots)
            return next((direction for direction in aims if direction is not None), None)

        while True:
            now = self.now
            spots = [
                Position(now.position.area, *now.actors[id])
                if id in now.actors
                else self.atlas.things[id].position
                for id in things
            ]
            if (direction := aim(now.position)) is not None:
                return direction
            self.head_for(lambda at: aim(at) is not None)
            self.carry_on()

    def talk(self, *things, answer=0):
        """Returns what was said."""
        while True:
            direction = self.approach(*things)
            self.game.take_speech()
            self.run(self.game.interact(direction))
            self.carry_on(answer=answer)
            if speech := self.game.take_speech():
                return speech

    def all_of(self, kind):
        return [thing.id for thing in self.atlas.things.values() if thing.kind is kind]

    def heal(self):
        self.talk(*self.all_of(ThingKind.HEALER))

    def meet_wild_creature(self):
        while True:
            start = self.now.position
            self.head_for(lambda at, start=start: at != start and tile_at(self.atlas, at) == Tile.GRASS)
            self.carry_on(until=(Mode.FREE, Mode.COMMAND))
            if self.game.mode() is Mode.COMMAND and self.now.battle.wild:
                return
            self.carry_on()

    def take(self, step):
        """Carries out a step of the reference route, without ever buying anything."""
        level = step.level
        while not holds(step.subgoal.until, self.now.facts):
            while self.now.party and self.now.party[0].level < level:
                if self.now.party[0].hp * 2 < self.now.party[0].max_hp:
                    self.heal()
                self.meet_wild_creature()
                self.carry_on()
            if step.rest:
                self.heal()
            if step.subgoal.kind == "use":
                assert self.run(self.game.use_item(step.subgoal.item, step.subgoal.member))
                self.carry_on()
            else:
                self.talk(step.subgoal.thing)
            level += bool(level)


@pytest.fixture
def power_on():
    drivers = []

    def start(seed, luck=0):
        drivers.append(Driver(seed, luck))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.emulator.close()


@pytest.fixture
def player(power_on):
    """Free to walk, with a first creature."""
    driver = power_on(0)
    driver.carry_on()
    driver.take(driver.game.story.route[0])
    return driver


@cache
def _in_reach(world, facts):
    atlas = world.atlas
    ground = {at for at, _ in explore(atlas, world.story.backbone.gates, world.start, facts)}
    return {
        thing.id
        for thing in atlas.things.values()
        for spot in (thing.position.ahead(direction, steps) for direction in Direction for steps in (1, 2))
        if spot in ground and facing(atlas, spot, thing.position) is not None
    }


@pytest.fixture
def reachable():
    """The things that can be spoken to from the start, with these facts."""

    def opens_a_way(fact):
        return fact.startswith(("starter", "badge-", "can:")) or (
            fact.startswith("gone:") and "/porter-" in fact
        )

    return lambda world, facts: _in_reach(world, frozenset(filter(opens_a_way, facts)))

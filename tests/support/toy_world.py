"""Five areas in a row, with one errand, one ability and one boss, and a tree that needs no emulator."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from support.servers import SPEC
from tallgrass.bridge.creatures import Creature, Damage, Item, ItemRole, KnownMove, Move, Species, Stats
from tallgrass.bridge.events import SubgoalChosen, SubgoalEnded
from tallgrass.bridge.facts import Ability, has, holds, knows
from tallgrass.bridge.geography import Area, Atlas, Encounter, Link, Position, Thing, ThingKind
from tallgrass.bridge.outcomes import Cause, Conversation, Outcome
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.bridge.story import Backbone, Deed
from tallgrass.bridge.subgoals import Buy, Catch, GoTo, Heal, TalkTo, Train, Use
from tallgrass.planner.base import Briefing, Situation
from tallgrass.planner.config import PlannerOptions
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.registry import make_planner_runner

ROW = ("home", "town", "road", "city", "peak")
SUBGOAL_FRAMES = 100
TICK = 10
BOSS_LEVEL = 9
STATS = Stats(10, 10, 10, 10, 10)

RULEBOOK = SimpleNamespace(
    species={
        "Pup": Species("Pup", ("plain",), 20, STATS, 50),
        "Moth": Species("Moth", ("plain",), 20, STATS, 50),
        "Crab": Species("Crab", ("plain",), 20, STATS, 50, teachable=frozenset({"Snip"})),
    },
    moves={
        "Bite": Move("Bite", "plain", 40, 1.0, 20),
        "Snip": Move("Snip", "plain", 50, 1.0, 20, ability=Ability.CUT),
    },
    items={
        "Tonic": Item("Tonic", ItemRole.HEAL, price=100, amount=20),
        "Net": Item("Net", ItemRole.CAPTURE, price=100),
        "Ring": Item("Ring", ItemRole.KEY, permanent=True),
        "Shears": Item("Shears", ItemRole.TEACH, teaches="Snip", permanent=True),
    },
    party_size=3,
    bag_size=8,
    typical=lambda species, level: creature(species, level),
    damage=lambda attacker, defender, move: Damage(attacker.level, attacker.level, 1.0),
    catch_chance=lambda target, ball: 0.5,
)
THINGS = {
    "home": [("elder", ThingKind.PERSON), ("cache", ThingKind.HIDDEN_ITEM)],
    "town": [("nurse", ThingKind.HEALER), ("clerk", ThingKind.SHOP), ("smith", ThingKind.PERSON)],
    "road": [(f"idler{number}", ThingKind.PERSON) for number in range(7)],
    "city": [("finder", ThingKind.PERSON)],
    "peak": [("boss", ThingKind.TRAINER)],
}


def area(place, name):
    things = tuple(
        Thing(
            f"{name}/{label}",
            kind,
            label.title().rstrip("0123456789"),
            Position(name, x + 1, 0),
            stock=("Tonic", "Net") if kind is ThingKind.SHOP else (),
        )
        for x, (label, kind) in enumerate(THINGS[name])
    )
    beside = ROW[max(place - 1, 0) : place + 2]
    links = tuple(Link((0, 0), Position(other, 0, 0)) for other in beside if other != name)
    wild = (Encounter("Moth", 3, 0.5), Encounter("Crab", 3, 0.5)) if name == "road" else ()
    grid = np.ones((1, 10), np.uint8)
    return Area(name, name.title(), grid, grid * 0, links, things, wild=wild, encounter_rate=0.1 * bool(wild))


def deed(thing, about, result, needs=()):
    return Deed(id=thing, about=about, subgoal=TalkTo(thing=thing, until=(result,)), needs=needs)


ATLAS = Atlas({name: area(place, name) for place, name in enumerate(ROW)})
BACKBONE = Backbone(
    deeds=(
        deed("home/elder", "The elder gives a companion.", "starter"),
        deed("city/finder", "The finder hands over a trinket.", has("Ring"), ("starter",)),
        deed("town/smith", "The smith trades a tool for a trinket.", has("Shears"), (has("Ring"),)),
        deed("peak/boss", "The boss holds the title.", "champion"),
    )
)
NOTES = "The elder at home favours patient walkers.\n\nFish never climb."
BRIEFING = Briefing(ATLAS, RULEBOOK, "Win the title.", BACKBONE)


def creature(species="Pup", level=5, hp=20):
    return Creature(species, level, hp, 20, STATS, ("plain",), (KnownMove("Bite", 20, 20),))


def snapshot(area="home", **changes):
    made = Snapshot(Mode.FREE, Position(area, 0, 0), **changes)
    return replace(made, facts=made.facts | {has(item) for item in made.bag})


def situation(now, journal=None):
    return Situation(0, now, Reach(now), (journal or Journal()).seeing(now))


class Reach:
    def __init__(self, now):
        self.now = now

    def to_area(self, area):
        if area == "peak" and knows(Ability.CUT) not in self.now.facts:
            return None
        return 20 * abs(ROW.index(area) - ROW.index(self.now.position.area))

    to_grass = to_area

    def supposing(self, facts):
        return Reach(replace(self.now, facts=self.now.facts | facts))

    def to_wild(self, area, table):
        return self.to_area(area)

    def to_position(self, position):
        return self.to_area(position.area)

    def to_thing(self, thing):
        position = ATLAS.things[thing].position
        steps = self.to_area(position.area)
        return None if steps is None else steps + position.x

    def arrival(self, subgoal):
        usual = {Heal: "town", Train: "road"}.get(type(subgoal), self.now.position.area)
        named = getattr(subgoal, "thing", None) or getattr(subgoal, "area", None) or usual
        return Position(named.split("/")[0], 0, 0)

    def onward(self, start, subgoal):
        return Reach(replace(self.now, position=start)).to_subgoal(subgoal)

    def path(self, subgoal):
        start, end = ROW.index(self.now.position.area), ROW.index(self.arrival(subgoal).area)
        way = 1 if end >= start else -1
        return [Position(ROW[place], 0, 0) for place in range(start, end + way, way)]

    def way(self, subgoal):
        return [tile.area for tile in self.path(subgoal)]

    def to_subgoal(self, subgoal):
        return self.to_area(self.arrival(subgoal).area)


class World:
    """The game, the surveyor and the tree in one."""

    atlas, rulebook, survey = ATLAS, RULEBOOK, Reach
    story = SimpleNamespace(goal=BRIEFING.goal, backbone=BACKBONE)  # no route: asking for it fails

    def __init__(self, now=None):
        self.now, self.frame, self.events = now or snapshot(money=1000), 0, []
        self.subgoal, self.outcome, self.ends_at = None, None, 0
        self.mishaps = []  # each replaces what the next subgoal does

    def direct(self, interrupted=lambda: False, screen=None, tamper=None, **options):
        def record(event):
            self.events.append((self.frame, event))

        parts = {"notes": NOTES, "interrupted": interrupted, "screen": screen, "tamper": tamper}
        return make_planner_runner(self, self, record, PlannerOptions.parse(**options), **parts)

    def play(self, planner_runner, frames=100_000):
        end = self.frame + frames
        while self.frame < end and not self.won and not planner_runner.stuck:
            planner_runner.step(self, self.frame)
            self.frame += TICK
            if self.subgoal and self.frame >= self.ends_at:
                before = self.now.facts
                outcome = (self.mishaps.pop(0) if self.mishaps else self.perform)(self.subgoal)
                self.outcome = outcome.model_copy(update={"gained": tuple(sorted(self.now.facts - before))})
                self.subgoal = None

    def logged(self, kind):
        return [event for _, event in self.events if isinstance(event, kind)]

    @property
    def chosen(self):
        return [(frame, event) for frame, event in self.events if isinstance(event, SubgoalChosen)]

    @property
    def outcomes(self):
        return [event.outcome for event in self.logged(SubgoalEnded)]

    @property
    def won(self):
        return "champion" in self.now.facts

    @property
    def ready(self):
        return self.subgoal is None

    def mode(self):
        return Mode.FREE

    def snapshot(self):
        return self.now

    def set_orders(self, orders):
        self.orders = orders

    def assign(self, subgoal):
        self.subgoal, self.ends_at = subgoal, self.frame + SUBGOAL_FRAMES

    def take_outcome(self):
        outcome, self.outcome = self.outcome, None
        return outcome

    def change(self, *facts, gain=None, **changes):
        now = replace(self.now, **changes)
        bag = {**now.bag, **(gain or {})}
        self.now = replace(now, bag=bag, facts=now.facts | {*facts, *map(has, bag)})

    def perform(self, subgoal):
        party = self.now.party
        self.change(position=Reach(self.now).arrival(subgoal))
        match subgoal:
            case TalkTo():
                return self.talk(subgoal)
            case Heal():
                self.change(party=tuple(replace(member, hp=member.max_hp) for member in party))
            case Train(level=level):
                self.change(party=(replace(party[0], level=level, hp=15), *party[1:]))
            case Buy(item=item, count=count):
                cost = 100 * (count - self.now.bag.get(item, 0))
                self.change(gain={item: count}, money=self.now.money - cost)
            case Catch(species=species):
                self.change(party=(*party, creature(species[0], 3)))
            case Use(item="Shears"):
                self.change(knows(Ability.CUT))
            case GoTo():
                pass
            case _:
                return Outcome(subgoal=subgoal, cause=Cause.NO_EFFECT)
        return Outcome(subgoal=subgoal, cause=Cause.DONE)

    def talk(self, subgoal):
        words = "Fine weather."
        match subgoal.thing:
            case "home/elder" if not self.now.party:
                self.change("starter", party=(creature(),))
            case "city/finder":
                self.change(gain={"Ring": 1})
            case "town/smith" if "Ring" in self.now.bag:
                self.change(gain={"Shears": 1})
            case "town/smith":
                words = "I lost my ring."
            case "peak/boss" if self.now.party[0].level < BOSS_LEVEL:
                return Outcome(subgoal=subgoal, cause=Cause.LOST_BATTLE, foe_level=BOSS_LEVEL)
            case "peak/boss":
                self.change("champion")
        thing = ATLAS.things[subgoal.thing]
        said = Conversation(speaker=thing.name, thing=thing.id, area=thing.position.area, text=words)
        cause = Cause.DONE if holds(subgoal.until, self.now.facts) else Cause.NO_EFFECT
        return Outcome(subgoal=subgoal, cause=cause, conversations=(said,))


def play(frames, planner=SPEC, world=None, **options):
    world = world or World()
    with closing(world.direct(planner=planner, **{"clock": "pause", **options})) as planner_runner:
        world.play(planner_runner, frames)
    return world, planner_runner

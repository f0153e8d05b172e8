"""The simulator's rules, on a rulebook in which an attack always hits for its power."""

from collections import Counter
from dataclasses import replace

import pytest
from tallgrass.bridge.creatures import (
    Badges,
    Counters,
    Creature,
    Damage,
    Effect,
    HeldEffect,
    Item,
    ItemRole,
    KnownMove,
    Mechanics,
    Move,
    RareEffect,
    Shift,
    Stats,
    Status,
    Volatile,
)
from tallgrass.bridge.mechanics.risk import max_turn_damage
from tallgrass.bridge.opponents import Habit, Tactics, Trigger
from tallgrass.bridge.simulation.battle import BattleStart, SimulatedBattle
from tallgrass.bridge.simulation.fighter import Fighter
from tallgrass.bridge.simulation.luck import Luck
from tallgrass.bridge.simulation.stats import StatsPool
from tallgrass.bridge.snapshot import Fight, Switch

MOVES = {
    "wait": {"effect": Effect.OTHER},
    "tap": {"power": 10},
    "slam": {"power": 50},
    "splash": {"power": 20, "type": "water"},
    "roll": {"power": 5, "effect": Effect.ESCALATE},
    "wrap": {"power": 5, "effect": Effect.TRAP},
    "bind": {"power": 5, "volatile": Volatile.BOUND},
    "toxic": {"effect": Effect.POISON, "volatile": Volatile.BADLY_POISONED},
    "harden": {"effect": Effect.OTHER, "shifts": (Shift("defense", 1, own=True),)},
    "protect": {"effect": Effect.OTHER, "volatile": Volatile.PROTECTED, "priority": 2},
    "decoy": {"effect": Effect.OTHER, "volatile": Volatile.SUBSTITUTE},
    "sand": {"effect": Effect.OTHER, "volatile": Volatile.SANDSTORM},
    "counter": {"effect": Effect.OTHER, "rare": RareEffect.COUNTER, "priority": -1},
    "foresee": {"power": 30, "rare": RareEffect.DELAYED},
    "teleport": {"effect": Effect.OTHER, "rare": RareEffect.ESCAPE},
}


class Rules:
    def __init__(self, **mechanics):
        self.mechanics = Mechanics(type_chart={("water", "fire"): 2.0}, **mechanics)
        self.moves = {name: replace(Move(name, "plain", 0, 1.0, 30), **own) for name, own in MOVES.items()}
        self.items = {
            "potion": Item("potion", ItemRole.HEAL, amount=50),
            "berry": Item("berry", ItemRole.HEAL, amount=10, when_held=HeldEffect.EATEN),
        }

    def damage(self, attacker, defender, move):
        return Damage(self.moves[move].power, self.moves[move].power, 1.0)


def creature(*moves, speed=80, **changes):
    known = tuple(KnownMove(move, 30, 30) for move in moves)
    return replace(Creature("some", 20, 160, 160, Stats(80, 80, speed, 80, 80), ("fire",), known), **changes)


def slow(*moves, **changes):
    return creature(*moves, speed=40, **changes)


def battle(party, foes, tactics=None, wild=False, seed=0, **mechanics):
    pool = StatsPool(Rules(**mechanics))
    mine, theirs = ([Fighter.of(one, pool) for one in side] for side in (party, foes))
    return SimulatedBattle(
        BattleStart(pool, mine, 0, {}, theirs, tactics or Tactics(), wild, Badges()), Luck(seed)
    )


def losses(fight, *places):
    """What each side has lost after each of the player's moves."""
    found = []
    for place in places:
        fight.act(Fight(place))
        found.append((160 - fight.mine.hp, 160 - fight.foe.hp))
    return found


@pytest.mark.parametrize(("share", "cost"), [(1 / 16, 10), (1 / 8, 20)])
def test_poison_costs_the_game_s_share_in_a_turn_and_in_the_risk(share, cost):
    poisoned, foe = creature("wait", status=Status.POISONED), slow("wait")
    assert losses(battle([poisoned], [foe], ailment_share=share), 0) == [(cost, 0)]
    assert max_turn_damage(foe, poisoned, Rules(ailment_share=share)) == cost


@pytest.mark.parametrize(
    ("mine", "foe", "places", "expected"),
    [
        (creature("roll"), slow("wait"), [0], [(0, 5 + 10 + 20 + 40 + 80)]),
        (
            creature("wait"),
            slow("roll", counters=Counters("roll", streak=3)),
            [0, 0, 0],
            [(40, 0), (120, 0), (125, 0)],
        ),
        (creature("toxic"), slow("wait"), [0, 0, 0], [(0, 10), (0, 30), (0, 60)]),
        (creature("wrap"), slow("tap"), [0, 0], [(0, 5), (0, 10)]),
        (creature("bind", "wait"), slow("tap"), [0, 1, 1], [(10, 15), (20, 15), (30, 15)]),
        (slow("protect", "wait"), creature("slam"), [0, 1], [(0, 0), (50, 0)]),
        (creature("decoy", "wait"), slow("slam"), [0, 1], [(40, 0), (90, 0)]),
        (creature("counter"), slow("tap"), [0], [(10, 20)]),
        (creature("foresee", "wait"), slow("wait"), [0, 1, 1], [(0, 0), (0, 0), (0, 30)]),
        (creature("sand", "wait"), slow("wait"), [0, 1, 1, 1, 1], [(n, n) for n in (20, 40, 60, 80, 80)]),
        (creature("wait", held="berry"), slow("slam"), [0, 0, 0], [(50, 0), (90, 0), (140, 0)]),
    ],
    ids=lambda value: value.moves[0].name if isinstance(value, Creature) else "",
)
def test_each_effect_costs_what_it_should(mine, foe, places, expected):
    assert losses(battle([mine], [foe], trap_turns=(1,)), *places) == expected


def test_leaving_ends_only_a_wild_battle():
    fights = [battle([creature("wait")], [slow("teleport")], wild=wild) for wild in (True, False)]
    for fight in fights:
        fight.act(Fight(0))
    assert [fight.result for fight in fights] == ["fled", None]


@pytest.mark.parametrize(("drift", "attack"), [(False, 90), (True, 101)])
def test_where_stats_drift_a_shift_applies_the_badges_again(drift, attack):
    plain, badges = Stats(80, 80, 80, 80, 80), Badges(frozenset({"attack"}))
    mine = creature("harden", stats=plain._replace(attack=90), unboosted=plain, badges=badges)
    fight = battle([mine], [slow("wait")], stats_drift=drift)
    fight.act(Fight(0))
    assert fight.mine.stats.creature.stats[:2] == (attack, 120)


@pytest.mark.parametrize(("early", "expected"), [(True, [100, 100, 150]), (False, [50, 100, 150])])
def test_a_trainer_uses_its_one_potion_before_the_turn_or_after_the_hit(early, expected):
    tactics = Tactics(triggers=(Trigger("potion", hp_share=1 / 2),), items=("potion",), decides_first=early)
    fight = battle([creature("slam")], [slow("wait", hp=110)], tactics)
    assert [theirs for _, theirs in losses(fight, 0, 0, 0)] == expected
    assert fight.as_battle().tactics.items == ()


@pytest.mark.parametrize(
    ("habits", "hp", "picked"),
    [
        ((), 160, {0, 10, 20, 50}),
        ((Habit.MOVE_TYPES,), 160, {20}),
        ((Habit.OFFENSIVE,), 160, {10, 20, 50}),
        ((Habit.STRONGEST,), 160, {0, 50}),
        ((Habit.KNOCKOUT,), 30, {30}),
    ],
)
def test_habits_narrow_the_foe_s_moves(habits, hp, picked):
    sides, taken = ([creature("wait", hp=hp)], [slow("wait", "tap", "splash", "slam")]), Counter()
    for seed in range(40):
        fight = battle(*sides, Tactics(habits), seed=seed)
        fight.act(Fight(0))
        taken[hp - fight.mine.hp] += 1
    assert set(taken) == picked


@pytest.mark.parametrize(("counters", "move"), [(False, "tap"), (True, "splash")])
def test_a_trainer_that_counters_sends_out_a_strong_type(counters, move):
    fight = battle(
        [creature("slam")], [slow("wait", hp=1), slow("tap"), slow("splash")], Tactics(counters=counters)
    )
    fight.act(Fight(0))
    assert fight.foe.stats.moves[0].name == move


def test_the_weather_outlasts_a_switch():
    fight = battle([slow("sand"), slow("wait")], [creature("wait")])
    fight.act(Fight(0))
    fight.act(Switch(1))
    assert fight.mine.hp == 140

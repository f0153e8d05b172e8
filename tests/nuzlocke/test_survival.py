"""The faint probability, and the battler that uses it, on a rulebook in which damage equals power."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from tallgrass.behavior_trees.nuzlocke.masks import NuzlockeBattler
from tallgrass.bridge.creatures import Creature, Damage, Effect, Item, ItemRole, KnownMove, Move, Stats
from tallgrass.bridge.geography import Position
from tallgrass.bridge.mechanics.risk import faint_probability, fleeing_faint_probability, max_turn_damage
from tallgrass.bridge.snapshot import Aim, Battle, Fight, Flee, Limits, Mode, Snapshot, Switch, UseItem
from tallgrass.executor.battle.careful_battler import CarefulBattler
from tallgrass.executor.battle.rule_battler import RuleBattler

CRITICAL = 0.05
MOVES = (
    Move("HIT", "plain", 30, 1.0, 20),
    Move("WILD", "plain", 60, 0.8, 20),
    Move("DART", "plain", 10, 1.0, 20, effect=Effect.FIRST),
    Move("RAM", "plain", 60, 1.0, 20, effect=Effect.RECOIL),
)


class Rules:
    moves = {move.name: move for move in MOVES}  # noqa: RUF012
    items = {"POTION": Item("POTION", ItemRole.HEAL, 1, 60), "BALL": Item("BALL", ItemRole.CAPTURE, 1, 1)}  # noqa: RUF012

    def damage(self, attacker, defender, move):
        high = self.moves[move].power * 50 // defender.stats.defense
        return Damage(high * 4 // 5, high, self.moves[move].accuracy, CRITICAL, 2 * high)

    def catch_chance(self, target, ball):
        return 0.7


def creature(*moves, hp=100, speed=50, defense=50):
    known = tuple(KnownMove(move, 20, 20) for move in moves or ["HIT"])
    return Creature("plain", 20, hp, 100, Stats(50, defense, speed, 50, 50), ("plain",), known)


def choices(mine, foe, others=(), bag=(), wild=False, aim=Aim(fight=True, skip_slow_fights=True)):  # noqa: B008
    """The usual battler's, and the careful one's."""
    battle = Battle(wild, 0, mine, foe, catchable=wild)
    now = Snapshot(
        Mode.COMMAND, Position("a", 0, 0), party=(mine, *others), bag=dict.fromkeys(bag, 1), battle=battle
    )
    return RuleBattler(Rules()).choose(now, aim), CarefulBattler(Rules()).choose(now, aim)


@pytest.mark.parametrize("speed", [40, 60])
def test_the_faint_probability_agrees_with_duels_that_are_played_out(speed):
    luck, mine = random.Random(0), creature("WILD", speed=speed, defense=60)
    foes = [creature(hp=100), creature(hp=50)]

    def blow(attacker, defender):
        low, high, hit_chance, _, _ = Rules().damage(attacker, defender, attacker.moves[0].name)
        times = 2 if luck.random() < CRITICAL else 1
        return luck.randint(times * low, times * high) * (luck.random() < hit_chance)

    def dies():
        hp = mine.hp
        for foe in foes:
            left = foe.hp
            while left > 0 and hp > 0:
                left -= blow(mine, foe)
                hp -= blow(foe, mine) * (left > 0 or speed < 50)
        return hp <= 0

    assert faint_probability(mine, foes, Rules()) == pytest.approx(
        sum(dies() for _ in range(5000)) / 5000, abs=0.02
    )


def test_only_a_critical_hit_could_kill():
    mine, foe = creature(hp=40, speed=40), creature(hp=1)
    assert (max_turn_damage(foe, mine, Rules()), faint_probability(mine, [foe], Rules())) == (
        60,
        pytest.approx(CRITICAL),
    )
    assert (
        fleeing_faint_probability(replace(mine, stats=foe.stats), foe, Rules())
        == 0
        < fleeing_faint_probability(mine, foe, Rules())
    )


def test_it_heals_within_reach_of_a_critical_hit():
    assert choices(creature(hp=40), creature(hp=20), bag=["POTION"]) == (Fight(0), UseItem("POTION", 0))


def test_it_finishes_a_slower_foe_instead_of_healing():
    assert choices(creature(hp=10, speed=60), creature(hp=20), bag=["POTION"])[1] == Fight(0)


def test_it_switches_to_one_that_is_safe_and_not_to_one_that_is_not():
    assert choices(creature(hp=40), creature(), [creature(defense=400)]) == (Fight(0), Switch(1))
    assert choices(creature(hp=80), creature(hp=50), [creature(hp=10)])[1] == Fight(0)


def test_it_leaves_a_wild_fight_that_is_only_likely_to_be_won():
    assert choices(creature(hp=70, speed=60), creature(hp=40), wild=True)[0] == Fight(0)
    assert choices(creature(hp=55, speed=60), creature(hp=40), wild=True)[1] == Flee()


def test_it_gives_a_catch_up_before_it_is_in_danger():
    aim = Aim(catch=("plain",))
    assert choices(creature(), creature("DART"), bag=["BALL"], wild=True, aim=aim)[1] == UseItem("BALL")
    assert choices(creature(hp=50), creature(), bag=["BALL"], wild=True, aim=aim) == (UseItem("BALL"), Flee())


def test_recoil_is_not_risked_with_the_last_hp():
    assert choices(creature("RAM", "HIT", hp=12, defense=900), creature(hp=45)) == (Fight(0), Fight(1))


def test_a_ball_that_no_shop_sells_is_thrown_only_at_a_catch_that_was_asked_for():
    rules, mine = Rules(), creature()
    rules.items = {"RARE": Item("RARE", ItemRole.CAPTURE, amount=100)}
    rules.species = {"plain": SimpleNamespace(teachable=())}
    battle = Battle(True, 0, mine, creature("DART"), catchable=True)
    now = Snapshot(
        Mode.COMMAND, Position("a", 0, 0), party=(mine,), bag={"RARE": 1}, battle=battle, limits=Limits(True)
    )
    battler = NuzlockeBattler(CarefulBattler(rules), SimpleNamespace(rulebook=rules))
    assert battler.choose(now, Aim(catch=("plain",))) == UseItem("RARE")
    assert battler.choose(now, Aim()) == Flee()

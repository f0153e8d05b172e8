"""The battler's rules, on a rulebook in which a move's damage is its power."""

from dataclasses import replace

from tallgrass.bridge.creatures import (
    Creature,
    Damage,
    Effect,
    Item,
    ItemRole,
    KnownMove,
    Move,
    Species,
    Stats,
    Status,
)
from tallgrass.bridge.facts import Ability
from tallgrass.bridge.geography import Position
from tallgrass.bridge.mechanics.movesets import MovesetEvaluator
from tallgrass.bridge.snapshot import Aim, Battle, Fight, Flee, Mode, Snapshot, Switch, UseItem
from tallgrass.executor.battle.battlers import make_battler

STATS = Stats(50, 50, 50, 50, 50)


def named(*entries):
    return {entry.name: entry for entry in entries}


class Rules:
    species = named(*(Species(kind, (kind,), 50, STATS, 50) for kind in ("plain", "ghost")))
    moves = named(
        Move("TAP", "plain", 10, 1.0, 30),
        Move("HIT", "plain", 40, 1.0, 20),
        Move("SLAM", "plain", 45, 1.0, 20),
        Move("WILD", "plain", 60, 0.5, 10),
        Move("WIND UP", "plain", 60, 1.0, 10, effect=Effect.CHARGE),
        Move("BOOM", "plain", 200, 1.0, 5, effect=Effect.SACRIFICE),
        Move("SPARK", "bright", 20, 1.0, 20),
        Move("CHOP", "plain", 5, 1.0, 30, ability=Ability.CUT),
    )
    items = named(
        Item("POTION", ItemRole.HEAL, 1, 60),
        Item("BELL", ItemRole.CURE, 1, cures=frozenset([Status.ASLEEP])),
        Item("REVIVE", ItemRole.REVIVE),
        Item("ETHER", ItemRole.RESTORE_PP),
        Item("BALL", ItemRole.CAPTURE, 1, 1),
        Item("MIGHT", ItemRole.BOOST, stat="attack"),
    )

    def damage(self, attacker, defender, move):
        rule = self.moves[move]
        if rule.type == "plain" and "ghost" in defender.types:
            return Damage(0, 0, 0.0)
        amount = rule.power * attacker.stats.attack // defender.stats.defense
        return Damage(amount, amount, rule.accuracy)

    def catch_chance(self, target, ball):
        return 1 - 0.7 * target.hp / target.max_hp


def creature(*moves, kind="plain", **fields):
    known = tuple(move if isinstance(move, KnownMove) else KnownMove(move, 10, 10) for move in moves)
    return replace(Creature(kind, 20, 100, 100, STATS, (kind,), known), **fields)


def choose(mine, foe=None, bag=(), others=(), aim=None, mode=Mode.COMMAND, wild=False, reserves=()):
    battle = Battle(wild, 0, mine, foe or creature("TAP"), reserves, catchable=wild)
    now = Snapshot(mode, Position("a", 0, 0), party=(mine, *others), bag=dict.fromkeys(bag, 1), battle=battle)
    return make_battler("rules", Rules(), 0).choose(now, aim or Aim())


def test_accuracy_and_charging_count_against_power():
    assert choose(creature("WILD", "WIND UP", "HIT"), creature("TAP", hp=40)) == Fight(2)


def test_it_never_destroys_itself_for_a_knock_out():
    assert choose(creature("BOOM", "TAP")) == Fight(1)
    assert choose(creature("BOOM", "TAP"), creature("TAP", kind="ghost")) == Fight(1)


def test_disabled_and_spent_moves_are_passed_over():
    assert choose(creature(KnownMove("SLAM", 5, 5, disabled=True), KnownMove("HIT", 0, 5), "TAP")) == Fight(2)


def test_between_equals_it_spends_the_plentiful_move():
    assert choose(creature(KnownMove("SLAM", 2, 20), "HIT"), creature("TAP", hp=30)) == Fight(1)


def test_without_pp_it_takes_a_tonic_or_a_relief_before_it_struggles():
    spent = creature(KnownMove("HIT", 0, 5))
    assert choose(spent, bag=["ETHER"]) == UseItem("ETHER", 0, 0)
    assert choose(spent, others=[creature("TAP")]) == Switch(1)
    assert choose(spent) == Fight(0)


def test_it_heals_before_a_fatal_blow_unless_it_strikes_the_last_one_first():
    hurt = creature("HIT", hp=30)
    assert choose(hurt, creature("HIT"), ["POTION"]) == UseItem("POTION", 0)
    slow = creature("HIT", hp=20, stats=STATS._replace(speed=1))
    assert choose(hurt, slow, ["POTION"]) == Fight(0)


def test_it_wakes_a_sleeper():
    assert choose(creature("HIT", status=Status.ASLEEP), bag=["BELL"]) == UseItem("BELL", 0)


def test_it_revives_the_one_who_does_the_fighting():
    assert choose(creature("TAP", level=5), bag=["REVIVE"], others=[creature("HIT", hp=0)]) == UseItem(
        "REVIVE", 1
    )


def test_a_replacement_is_standing_and_can_hurt_the_foe():
    others = [creature("SPARK", hp=0), creature("HIT"), creature("SPARK")]
    assert choose(
        creature("HIT", hp=0), creature("TAP", kind="ghost"), others=others, mode=Mode.REPLACE
    ) == Switch(3)


def test_it_boosts_only_for_a_long_fight():
    assert choose(creature("HIT"), bag=["MIGHT"]) == Fight(0)
    assert choose(creature("HIT"), bag=["MIGHT"], reserves=(creature("SPARK"),) * 4) == UseItem("MIGHT")


def test_wild_creatures_are_fled_unless_they_are_wanted():
    assert choose(creature("HIT"), wild=True) == Flee()
    assert choose(creature("HIT"), wild=True, aim=Aim(fight=True)) == Fight(0)


def test_it_weakens_what_it_would_catch_and_never_knocks_it_out():
    wanted = {"bag": ["BALL"], "wild": True, "aim": Aim(catch=("plain",))}
    assert choose(creature("TAP", "HIT"), **wanted) == Fight(1)
    assert choose(creature("HIT"), creature("TAP", hp=40), **wanted) == UseItem("BALL")


def test_the_move_to_forget_keeps_coverage_and_abilities():
    coach, pupil = MovesetEvaluator(Rules()), creature("CHOP", "SPARK", "HIT", "TAP")
    place, gain = coach.best_trade(pupil, "SLAM")
    assert place == 3 and gain > 0
    assert coach.best_trade(creature("CHOP", "SPARK", "HIT", "SLAM"), "TAP")[1] < 0


def test_a_frozen_member_is_not_sent_back_in():
    assert choose(creature("TAP", level=5), others=[creature("HIT", status=Status.FROZEN)]) == Fight(0)

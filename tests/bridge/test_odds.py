"""The chance to win, in battles whose result is known. The party's damage has a bonus of a tenth."""

import pytest
from support.flat_rules import FlatRules, creature
from tallgrass.bridge.creatures import KnownMove
from tallgrass.bridge.mechanics.odds import is_hopeless, win_chance

RULES = FlatRules()
KILLER = creature("CRUSH")


def chance(party, *foes, **bag):
    return win_chance(party, bag, foes, RULES)


@pytest.mark.parametrize(("speed", "expected"), [(49, 0.0), (50, 1.0), (51, 1.0)])
def test_the_faster_of_two_equals_wins_and_a_tie_goes_to_the_party(speed, expected):
    assert chance([creature("HIT", speed=speed)], creature("HIT")) == expected


@pytest.mark.parametrize(("foe_hp", "expected"), [(21, 1.0), (23, 0.0)])
def test_two_turns_deal_twice_the_damage_and_its_bonus(foe_hp, expected):
    assert chance([creature("TAP")], creature("HIT", hp=foe_hp)) == expected


@pytest.mark.parametrize(
    ("party", "foes", "expected"),
    [
        ([creature("COIN")], [KILLER], 0.5),
        ([creature("COIN")], [KILLER] * 2, 0.25),
        ([creature("COIN")] * 2, [KILLER], 0.75),
        ([creature("CRUSH", speed=1)], [creature("COIN")], 0.5),
        ([creature("CRUSH", speed=1)], [creature("CRUSH", "TAP", "TAP", "TAP")], 0.75),
        ([creature("CRUSH", "LULL", speed=1)], [KILLER], 0.5),
    ],
)
def test_it_is_the_probability_within_sampling_error(party, foes, expected):
    assert chance(party, *foes) == pytest.approx(expected, abs=0.1)  # three standard errors


def test_hopeless_is_under_one_chance_in_twenty():
    assert is_hopeless([creature("MIRACLE")], {}, [KILLER], RULES)
    assert not is_hopeless([creature("LONG SHOT")], {}, [KILLER], RULES)


def test_the_same_battle_always_gets_the_same_estimate():
    assert len({chance([creature("COIN")], KILLER) for _ in range(5)}) == 1


def test_damage_carries_over_from_foe_to_foe():
    mine, foe = creature("HIT"), creature("HIT")
    assert [chance([mine], *[foe] * count) for count in (1, 2)] == [1.0, 0.0]


def test_the_whole_party_counts_unless_it_has_fainted():
    weak = creature("TAP", speed=1)
    assert chance([weak, KILLER], KILLER) == 1.0
    assert chance([weak, creature("CRUSH", hp=0)], KILLER) == 0.0
    assert chance([], KILLER) == 0.0


def test_medicine_counts_if_it_mends_more_than_its_turn_costs():
    mine, foe = creature("HIT", hp=10, speed=1), creature("TAP")
    assert chance([mine], foe) == chance([mine], foe, CRUMB=99) == chance([mine], foe, POTION=0) == 0.0
    assert chance([mine], foe, POTION=1) == 1.0
    assert chance([mine], KILLER, POTION=99) == 0.0
    assert chance([creature("CRUSH", hp=0), mine], KILLER, REVIVE=1) == 1.0


def test_a_move_without_pp_counts_only_if_the_bag_can_restore_it():
    mine = creature(KnownMove("CRUSH", 0, 5), "TAP")
    assert (chance([mine], KILLER), chance([mine], KILLER, ETHER=1)) == (0.0, 1.0)


def test_status_moves_and_boosts_are_worth_a_quarter_more_damage():
    foe = creature("CRUSH", hp=68)  # 50 * 1.1 * 1.25 = 68.75
    assert chance([creature("HIT")], foe) == 0.0
    assert chance([creature("HIT", "GROWL")], foe) == chance([creature("HIT")], foe, MIGHT=1) == 1.0


def test_a_priority_move_finishes_a_faster_foe():
    foe = creature("CRUSH", hp=10)
    assert [chance([creature(move, speed=1)], foe) for move in ("TAP", "JAB")] == [0.0, 1.0]


def test_draining_buys_a_turn():
    assert [chance([creature(move)], creature("HIT", hp=120)) for move in ("HIT", "SIP")] == [0.0, 1.0]


def test_a_foe_that_blows_itself_up_is_beaten():
    assert chance([creature("TAP")] * 2, creature("BOOM")) == 1.0


def test_a_stalemate_ends_and_is_not_hopeless():
    assert chance([creature("GROWL")], creature("GROWL")) == 1.0

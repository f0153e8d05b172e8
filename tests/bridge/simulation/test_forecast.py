"""Forecasts and their luck, on battles that can be worked out on paper."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from support.flat_rules import FlatRules, creature, named
from tallgrass.bridge.creatures import Item, ItemRole, KnownMove, Mechanics, Status
from tallgrass.bridge.geography import Position
from tallgrass.bridge.opponents import Opponent
from tallgrass.bridge.simulation import forecast as forecasts
from tallgrass.bridge.simulation.forecast import forecast
from tallgrass.bridge.simulation.luck import Luck
from tallgrass.bridge.snapshot import Limits, Mode, Snapshot

NOWHERE = Position("", 0, 0)
HITTER = Opponent((creature("HIT", speed=10),))  # it lands one hit on a quicker hitter


def outlook(party, opponents, bag=None, rollouts=4, limits=None):
    now = Snapshot(Mode.FREE, NOWHERE, party=tuple(party), bag=bag or {}, limits=limits)
    return forecast(now, opponents, FlatRules(), rollouts)


def test_wounds_carry_over_unless_there_is_medicine():
    one, two = (outlook([creature("HIT")], [HITTER] * count) for count in (1, 2))
    assert (one.win_chance, one.turns, one.faint_chance) == (1, 2, 0)
    assert (two.win_chance, two.faint_chance, two.progress) == (0, 1, 0.75)
    treated = outlook([creature("HIT")], [HITTER] * 2, {"POTION": 5})
    assert (treated.win_chance, treated.items_used) == (1, {"POTION": 1})


def test_pp_carries_over():
    assert outlook([creature(KnownMove("CRUSH", 2, 5))], [HITTER] * 2).out_of_pp == 1
    assert outlook([creature(KnownMove("CRUSH", 3, 5))], [HITTER] * 2).out_of_pp == 0


def test_a_coin_toss_is_forecast_as_one_and_repeats():
    deadly = Opponent((creature("CRUSH", speed=10),))
    first, second = (outlook([creature("COIN")], [deadly], rollouts=400) for _ in range(2))
    assert first == second
    assert first.win_chance == pytest.approx(0.5, abs=0.07)


def test_a_fainted_party_loses():
    assert outlook([replace(creature("HIT"), hp=0)], [HITTER]).win_chance == 0


def test_luck_is_uniform_and_unrelated_between_seeds_and_creatures():
    def first_draws(seed):
        luck, draws = Luck(seed), []
        for _ in range(3):
            luck.seek(luck.new_stretch())
            draws.append(luck.random())
        return draws

    draws = np.array([first_draws(seed) for seed in range(3001)])
    columns = np.hstack([draws[1:], draws[:-1]])
    assert np.histogram(draws, 5, (0, 1))[0] / draws.size == pytest.approx([0.2] * 5, abs=0.02)
    assert np.corrcoef(columns.T) == pytest.approx(np.eye(6), abs=0.06)


def test_a_cure_between_battles_gives_back_the_speed_where_stats_drift():
    class Rules(FlatRules):
        mechanics = Mechanics(stats_drift=True)
        items = named(Item("SALVE", ItemRole.HEAL, 1, 100, cures=frozenset({Status.PARALYSED})))

    ailing = creature("CRUSH", hp=60, status=Status.PARALYSED)
    now = Snapshot(Mode.FREE, NOWHERE, party=(ailing,), bag={"SALVE": 1})
    row = [Opponent((creature(move, speed=40),)) for move in ("GROWL", "CRUSH")]
    assert forecast(now, row, Rules()).win_chance == 1


def test_under_nuzlocke_rules_nobody_is_revived():
    party, deadly = [creature("HIT"), creature("TAP")], Opponent((creature("CRUSH", speed=10),))
    assert "REVIVE" in outlook(party, [deadly], {"REVIVE": 1}).items_used
    assert not outlook(party, [deadly], {"REVIVE": 1}, limits=Limits(True)).items_used


def test_without_items_in_battle_medicine_is_only_given_between_them():
    limits, bag, slow = (
        Limits(True, battle_items=False),
        {"POTION": 5},
        Opponent((creature("TAP", speed=99),)),
    )
    assert outlook([creature("HIT", hp=15)], [slow], bag, limits=Limits(True)).win_chance == 1
    assert outlook([creature("HIT", hp=15)], [slow], bag, limits=limits).win_chance == 0
    assert outlook([creature("HIT")], [HITTER] * 2, bag, limits=limits).items_used == {"POTION": 1}


def test_a_copy_of_the_luck_goes_on_by_itself():
    twin = deepcopy(luck := Luck(0))
    twin.seek(5)
    assert luck.random() == Luck(0).random()
    luck.seek(5)
    assert twin.random() == luck.random()


def test_a_probe_ends_a_forecast_only_if_it_leaves_no_doubt(monkeypatch):
    def seeds_played(mine, foe):
        seeds = []
        monkeypatch.setattr(forecasts, "Luck", lambda seed: seeds.append(seed) or Luck(seed))
        now = Snapshot(Mode.FREE, NOWHERE, party=(creature(mine),))
        forecast(now, [Opponent((creature(foe, speed=10),))], FlatRules(), rollouts=30, probe=10)
        return seeds

    assert seeds_played("HIT", "HIT") == list(range(10))
    assert seeds_played("COIN", "CRUSH") == list(range(30))

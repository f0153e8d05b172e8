"""Forecasts and their luck, on battles that can be worked out on paper."""

from dataclasses import replace

import numpy as np
import pytest
from support.flat_rules import FlatRules, creature
from tallgrass.bridge.creatures import KnownMove
from tallgrass.bridge.geography import Position
from tallgrass.bridge.opponents import Opponent
from tallgrass.bridge.simulation.forecast import forecast
from tallgrass.bridge.simulation.luck import Luck
from tallgrass.bridge.snapshot import Mode, Snapshot

HITTER = Opponent((creature("HIT", speed=10),))  # it lands one hit on a quicker hitter


def outlook(party, opponents, bag=None, rollouts=4):
    now = Snapshot(Mode.FREE, Position("", 0, 0), party=tuple(party), bag=bag or {})
    return forecast(now, opponents, FlatRules(), rollouts)


def test_wounds_carry_over_unless_there_is_medicine():
    one, two = (outlook([creature("HIT")], [HITTER] * count) for count in (1, 2))
    assert (one.win_chance, one.turns, one.hp_lost) == (1, 2, 0.5)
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

"""The search battler, in battles that can be worked out on paper and in invented games."""

from dataclasses import replace

import pytest
from support.flat_rules import FlatRules, creature
from tallgrass.bridge.creatures import Damage, KnownMove
from tallgrass.bridge.geography import Position
from tallgrass.bridge.simulation import stats
from tallgrass.bridge.snapshot import Aim, Battle, Fight, Flee, Limits, Mode, Snapshot, Switch, UseItem
from tallgrass.envs.battle.actions import choices
from tallgrass.envs.battle.environment import BattleSimEnv
from tallgrass.executor.battle.battlers import make_battler
from tallgrass.executor.battle.evaluation import fight
from tallgrass.executor.battle.search import TurnSearch
from tallgrass.executor.battle.search_battler import RolloutBattler, SearchBattler

FIGHT = Aim(fight=True)


class Rules(FlatRules):
    """Damage grows with the attack stat, and a ball holds a foe below half of its HP."""

    def damage(self, attacker, defender, move):
        amount = self.moves[move].power * attacker.stats.attack // 50
        return Damage(amount, amount, self.moves[move].accuracy)

    def catch_chance(self, target, ball):
        return 1.0 if 2 * target.hp <= target.max_hp else 0.2


def turn(party, foe, *reserves, bag=None, wild=False, **fields):
    battle = Battle(wild, 0, party[0], foe, reserves, catchable=wild)
    mode = Mode.COMMAND if party[0].hp else Mode.REPLACE
    return Snapshot(mode, Position("", 0, 0), party=tuple(party), bag=bag or {}, battle=battle, **fields)


def choice(now, aim=FIGHT):
    return make_battler("search", Rules(), 0).choose(now, aim)


def test_it_keeps_the_member_that_only_a_later_foe_needs():
    """The quick one could beat either foe, but only one of them. The rule spends it on the first."""
    quick = creature(KnownMove("CRUSH", 1, 5), speed=90)
    party = [creature("TAP", hp=0), quick, creature("HIT", speed=60)]
    now = turn(party, creature("HIT", speed=10), creature("CRUSH", speed=70))
    assert RolloutBattler(Rules()).choose(now, FIGHT) == Switch(1)
    assert choice(now) == Switch(2)


def test_rollouts_do_not_count_on_a_switch_that_is_forbidden():
    now = turn([creature("TAP"), creature("CRUSH", speed=90, hp=999, max_hp=999)], creature("HIT"))
    assert RolloutBattler(Rules()).choose(now, FIGHT) == Switch(1)
    held = replace(now, battle=replace(now.battle, can_switch=False))
    assert RolloutBattler(Rules()).choose(held, FIGHT) == Fight(0)


def test_a_battle_is_contested_only_if_luck_decides_it():
    def contested(move):
        now = turn([creature(move, speed=60, hp=10)], creature("TAP"))
        return TurnSearch(now, "win", choices(now, "win", Rules()), Rules()).is_contested(12)

    assert [contested(move) for move in ("CRUSH", "COIN", "TAP")] == [False, True, False]


def test_a_label_has_values_for_the_actions_that_were_asked_for():
    now = turn([creature("TAP", "CRUSH", "HIT", speed=60, hp=10)], creature("TAP"))
    values = TurnSearch(now, "win", choices(now, "win", Rules()), Rules()).values([0, 1], 100)
    assert values.keys() == {0, 1} and values[0] < 0 < values[1]


def test_it_saves_scarce_pp_and_items_in_a_fight_that_it_wins_anyway():
    mine = creature("CRUSH", "HIT", speed=60, hp=30)
    assert choice(turn([mine], creature("TAP", hp=50), bag={"POTION": 3, "MIGHT": 3})) == Fight(1)


def test_it_heals_when_that_is_what_wins():
    now = turn([creature("HIT", speed=60, hp=10)], creature("TAP"), bag={"POTION": 1})
    assert choice(now) == UseItem("POTION", 0)


def test_it_boosts_twice_where_once_is_not_enough():
    foes = [creature("TAP"), *[creature("CRUSH")] * 2]
    assert choice(turn([creature("HIT", speed=60)], *foes, bag={"MIGHT": 2})) == UseItem("MIGHT")
    assert choice(turn([creature("HIT", speed=60)], *foes[:1], bag={"MIGHT": 2})) == Fight(0)


def test_each_goal_gets_its_own_action():
    now = turn(
        [creature("CRUSH", "HIT", speed=60)], creature("TAP", max_hp=99, hp=99), bag={"BALL": 1}, wild=True
    )
    assert [choice(now, aim) for aim in (FIGHT, Aim(), Aim(catch=("cub",)))] == [Fight(0), Flee(), Fight(1)]
    unfightable = replace(now, battle=replace(now.battle, can_fight=False))
    assert [choice(unfightable, aim) for aim in (FIGHT, Aim(catch=("cub",)))] == [Flee(), UseItem("BALL")]


def test_under_nuzlocke_rules_it_takes_a_slow_sure_win_over_a_gamble():
    now = turn(
        [creature("COIN", speed=60, hp=10, level=5), creature("TAP", hp=999, max_hp=999)], creature("TAP")
    )
    assert choice(now) == Fight(0)
    assert choice(replace(now, limits=Limits(True))) == Switch(1)


@pytest.fixture(scope="module")
def close_battles():
    return BattleSimEnv(goals=["win"], levels=(0.6, 0.8), party=(3, 4), wild=0)


def test_effort_is_bounded_by_nodes_and_the_cache_changes_nothing(close_battles):
    env, spent = close_battles, []
    for seed in range(6):
        env.reset(seed=seed)
        now, rules = env.arena.snapshot, env.scenario.rules
        stats._pools.clear()
        cold, warm = (TurnSearch(now, "win", choices(now, "win", rules), rules) for _ in range(2))
        assert (cold.best(2000), cold.nodes) == (warm.best(2000), warm.nodes)
        spent.append(cold.nodes)
    assert 2000 < max(spent) < 3000  # each action gets its last rollout


def test_it_ends_every_kind_of_battle():
    env, results = BattleSimEnv(hazards=["wounds", "ailments", "low pp"], supplies=1, party=(1, 3)), set()
    for seed in range(16):
        env.reset(seed=seed)
        battler, ends = SearchBattler(env.scenario.rules, nodes=1), ()
        while not any(ends):
            action = battler.pursue(env.arena.snapshot, env.scenario.goal)
            assert action in env.choices.values()
            _, _, *ends, info = env.play(action)
        results.add(info["result"])
    assert {"won", "fled", "caught"} <= results and None not in results


def test_the_rollout_policy_is_a_match_for_the_rules(close_battles):
    rollouts, rules = (
        sum(fight(one, close_battles, seed).succeeded for seed in range(30))
        for one in (f"{RolloutBattler.__module__}:RolloutBattler", "rules")
    )
    assert rollouts >= rules - 2 > 8


def test_the_random_baseline_throws_only_at_what_is_wanted():
    now, battler = (
        turn([creature("HIT")], creature("TAP"), bag={"BALL": 1}, wild=True),
        make_battler("random", Rules(), 0),
    )
    assert {battler.choose(now, Aim(catch=("cub",))) for _ in range(20)} == {Fight(0), UseItem("BALL")}
    assert {battler.choose(now, FIGHT) for _ in range(20)} == {Fight(0)}

from dataclasses import replace
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3
from tallgrass.bridge.creatures import Effect, KnownMove, Status
from tallgrass.bridge.snapshot import Mode
from tallgrass.envs.battle.actions import FIRST_SWITCH, OtherAction
from tallgrass.envs.battle.environment import DAMAGE_COST, ITEM_COST, MAX_TURNS, TURN_COST, BattleSimEnv
from tallgrass.envs.battle.invented import InventedOpponents, InventedRulebook
from tallgrass.envs.battle.observation import ObservationEncoder
from tallgrass.envs.battle.scenarios import Scenario

RULES = InventedRulebook(0)  # it has a move of each effect that is used here
HAZARDS = ["wounds", "ailments", "low pp", "weak reserves"]


def creature(*effects, level=30, **changes):
    """With a move of each effect that never misses its own kind."""
    plain = RULES.typical("species 0", level)
    moves = [
        max(
            (move for move in RULES.moves.values() if move.effect is effect),
            key=lambda move: (RULES.damage(plain, plain, move.name).hit_chance, -move.power),
        )
        for effect in effects
    ]
    return replace(plain, moves=tuple(KnownMove(move.name, 30, 30) for move in moves), **changes)


def fighting(party, foe, bag=None, goal="win", trainer="someone"):
    env = BattleSimEnv()
    env.reset(seed=0, options={"scenario": Scenario(RULES, tuple(party), bag or {}, (foe,), trainer, goal)})
    return env


def offered(env):
    return np.flatnonzero(env.action_masks()).tolist()


@pytest.mark.filterwarnings("error")
def test_it_passes_both_checkers():
    env = gymnasium.make("tallgrass.envs:BattleSim-v0", render_mode="ansi").unwrapped
    check_env(env)
    check_env_for_sb3(env)


def test_random_play_meets_every_action_and_ending_and_the_cache_changes_nothing():
    env, rng, taken, results = (
        BattleSimEnv(hazards=HAZARDS, supplies=1, effects=True),
        np.random.default_rng(0),
        set(),
        set(),
    )
    for seed in range(120):
        observation, _ = env.reset(seed=seed)
        ends = ()
        while not any(ends):
            afresh = ObservationEncoder(env.scenario.rules, effects=True).observe(
                env.arena.snapshot, env.scenario.goal, env.choices
            )
            assert observation in env.observation_space
            assert np.array_equal(observation, afresh)
            taken.add(action := rng.choice(offered(env)))
            observation, _, *ends, info = env.step(action)
        results.add(info["result"])
    assert taken == set(range(env.action_space.n))
    assert results >= {"won", "lost", "fled", "caught"}


def test_healing_over_and_over_earns_nothing():
    sturdy = creature(Effect.NONE, hp=1, max_hp=9999)
    env = fighting([sturdy], creature(Effect.NONE, level=5), {"potion 20": 999})
    steps = [env.step(OtherAction.HEAL) for _ in range(MAX_TURNS)]
    assert env.arena.snapshot.party[0].hp > 1000
    assert all(reward < 0 and not over for _, reward, over, _, _ in steps)
    assert [step[3] for step in steps[-2:]] == [False, True]


def test_hp_that_was_healed_is_not_charged_for_twice():
    mine = creature(Effect.NONE, hp=500, max_hp=500)
    env = fighting([mine], creature(Effect.NONE, level=60, hp=9999, max_hp=9999), {"panacea": 20})
    earned, lowest = 0.0, mine.hp
    for action in [0] + [OtherAction.HEAL] * 20:
        earned += env.step(action)[1]
        lowest = min(lowest, env.arena.snapshot.party[0].hp)
    assert not env.arena.snapshot.bag
    assert earned == pytest.approx(-21 * TURN_COST - 20 * ITEM_COST - DAMAGE_COST * (1 - lowest / 500))


def test_masks_leave_out_what_the_game_would_refuse():
    mine, foe = creature(Effect.NONE, Effect.FIRST), creature(Effect.NONE)
    spent = replace(mine, moves=(mine.moves[0]._replace(pp=0), mine.moves[1]))
    bag = {"potion 20": 1, "cure": 1, "ball 1": 1, "reviver": 1}
    env = fighting([spent, replace(mine, hp=0), mine], foe, bag, "catch")
    assert offered(env) == [1, FIRST_SWITCH + 2, OtherAction.REVIVE]
    before = env.arena.snapshot
    assert env.step(OtherAction.FLEE)[1] < 0
    assert env.arena.snapshot == before
    env = fighting([replace(mine, hp=5, status=Status.BURNED)], foe, bag, "catch", trainer=None)
    assert offered(env) == [0, 1, OtherAction.HEAL, OtherAction.CURE, OtherAction.THROW, OtherAction.FLEE]


@pytest.mark.parametrize(("goal", "success"), [("win", True), ("survive", False)])
def test_a_faint_asks_for_a_replacement_and_spoils_survival(goal, success):
    party = [creature(Effect.NONE, level=2, hp=1), creature(Effect.NONE, level=70)]
    env = fighting(party, creature(Effect.NONE, level=20, hp=5), goal=goal)
    rewards = [env.step(0)[1]]
    assert (env.arena.snapshot.mode, offered(env)) == (Mode.REPLACE, [FIRST_SWITCH + 1])
    rewards.append(env.step(FIRST_SWITCH + 1)[1])
    assert env.arena.snapshot.party[1] == party[1]
    _, reward, over, _, info = env.step(0)
    assert (over, info["is_success"]) == (True, success)
    assert sum(rewards) + reward == pytest.approx(1 if success else 0.5, abs=0.06)


@pytest.mark.parametrize(("effect", "turns"), [(Effect.NONE, 1), (Effect.CHARGE, 2), (Effect.RECHARGE, 2)])
def test_a_slow_move_gives_the_foe_two_turns(effect, turns):
    env = fighting([creature(effect, level=99)], creature(Effect.NONE, level=2, hp=9999, max_hp=9999))
    hp = env.arena.snapshot.party[0].hp
    env.step(0)
    now = env.arena.snapshot
    least = RULES.damage(now.battle.foe, now.party[0], now.battle.foe.moves[0].name)
    assert turns * least.low <= hp - now.party[0].hp <= turns * least.high
    assert (now.party[0].moves[0].pp, now.battle.foe.hp < 9999) == (29, True)


def test_held_out_worlds_are_others():
    def worlds(held_out):
        random = Random(0)
        return {InventedOpponents(held_out).pick(random, False)[0].species["species 0"] for _ in range(60)}

    assert worlds(False).isdisjoint(worlds(True))

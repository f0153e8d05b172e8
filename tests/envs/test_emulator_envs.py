import warnings
from contextlib import closing
from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3
from tallgrass.bridge.controls import BUTTONS
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.battle.actions import OtherAction
from tallgrass.envs.battle.scenarios import GameOpponents
from tallgrass.envs.navigation.grid_env import NavigateGridEnv
from tallgrass.envs.navigation.grid_tasks import GridTask
from tallgrass.envs.navigation.observation import WAIT
from tallgrass.executor.battle.evaluation import fight
from tallgrass.executor.navigation.walkers import make_walker
from tallgrass.experiments import start_states as harvesting
from tallgrass.experiments.evaluation.walks import walk
from tallgrass.games.cartridge import load_cartridge

ARGUMENTS = {"Navigate-v0": {"until": "starter", "split": "all"}, "Battle-v0": {}, "Play-v0": {}}


def make(name, **arguments):
    return closing(gymnasium.make(f"tallgrass.envs:{name}", **ARGUMENTS[name] | arguments).unwrapped)


@pytest.fixture(
    params=["meadow", *(pytest.param(game, marks=pytest.mark.cartridge) for game in ("red", "crystal"))]
)
def cartridge(request, tmp_path):
    if request.param != "meadow":
        (tmp_path / "game.gb").write_bytes(request.getfixturevalue(f"{request.param}_image"))
        return tmp_path / "game.gb"
    return None


@pytest.mark.parametrize("name", ARGUMENTS)
def test_it_passes_both_checkers_and_renders(name):
    with make(name, render_mode="rgb_array") as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)
        check_env_for_sb3(env)
        assert env.render().std() > 20


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_seed_fixes_an_episode_whatever_came_before(name, cartridge):
    def film(seed):
        steps, rng = [env.reset(seed=seed)], np.random.default_rng(0)
        while len(steps) < 25 and not any(steps[-1][2:4]):
            allowed = env.action_masks() if name != "Play-v0" else np.arange(9) > 3
            steps.append(env.step(rng.choice(np.flatnonzero(allowed))))
        return steps, (env.arena if name == "Battle-v0" else env).session.emulator.wram_sha256()

    with make(name, cartridge=cartridge) as env:
        first, other, again = film(1), film(2), film(1)
    assert data_equivalence(first, again, exact=True)
    assert first[1] != other[1]


def test_they_work_in_spawned_processes():
    for name, arguments in ARGUMENTS.items():
        maker = partial(gymnasium.make, f"tallgrass.envs:{name}", **arguments)
        with closing(gymnasium.vector.AsyncVectorEnv([maker], context="spawn")) as there:
            with closing(gymnasium.vector.SyncVectorEnv([maker])) as here:
                films = [(env.reset(seed=3)[0], env.step(np.array([1]))[:4]) for env in (here, there)]
            assert data_equivalence(*films, exact=True)


def test_the_simulator_repeats_the_emulator_step_for_step(cartridge):
    grid, walker, rng = NavigateGridEnv(), make_walker("astar", 0), np.random.default_rng(0)
    costs = []
    with make("Navigate-v0", cartridge=cartridge) as env:
        for seed in range(25):
            env.reset(seed=seed)
            over = False
            while not over:
                view, move = env.view, walker.choose(env.view)
                bumps = [way for way in range(WAIT) if not view.fences[view.player[::-1]] >> way & 1]
                action = rng.choice(bumps) if move is None or rng.random() < 0.2 else move
                grid.reset(options={"task": GridTask(view, (), 1)})
                if not grid.action_masks()[action] and not is_by_a_plain_wall(env, action):
                    action = WAIT
                expected, reward, at_waypoint, _, info = grid.step(action)
                observation, real_reward, *ends, _ = env.step(action)
                over, someone_moved = any(ends), not np.array_equal(view.people, env.view.people)
                if not someone_moved and env.view.tiles is view.tiles and not over:
                    assert data_equivalence((expected, reward), (observation, real_reward), exact=True)
                    assert grid.action_masks().tolist() == env.action_masks().tolist()
                    assert not at_waypoint
                    costs.append(info["cost"])
    assert len(costs) > 300
    assert {1, 3} <= set(costs)


def is_by_a_plain_wall(env, action):
    """A window also draws doors and the ends of the map as walls, and those do let the player through."""
    game = env.session.game
    here = game.snapshot().position
    area, (dx, dy) = game.atlas.areas[here.area], ((0, -1), (0, 1), (-1, 0), (1, 0))[action]
    doors = {link.cell for link in area.links}
    x, y = here.x + dx, here.y + dy
    return here.cell not in doors and (x, y) not in doors and not np.pad(area.tiles, 1)[y + 1, x + 1]


def test_the_policy_reaches_goals_and_pacing_only_costs(cartridge):
    with make("Navigate-v0", cartridge=cartridge) as env:
        assert all(walk(make_walker("learned", 0), env, seed)["arrived"] for seed in range(12))
        env.reset(seed=0)
        forth = make_walker("astar", 0).choose(env.view)
        assert all(env.step(move)[1] < 0 for move in [forth, forth.opposite] * 8)


def test_a_battle_is_set_up_as_asked(cartridge):
    with make("Battle-v0", cartridge=cartridge, hazards=["wounds", "low pp"], supplies=1) as env:
        for seed in range(6):
            env.reset(seed=seed)
            now, scenario = env.arena.snapshot, env.scenario
            assert [replace(one, experience=0, mark=0, genes=0) for one in now.party] == [
                replace(one, experience=0, genes=0) for one in scenario.party
            ]
            foes = [(one.species, one.level) for one in (now.battle.foe, *now.battle.reserves)]
            assert foes == [(one.species, one.level) for one in scenario.foes]
            assert (now.bag, now.battle.wild) == (scenario.bag, scenario.trainer is None)


@pytest.mark.parametrize(
    ("goal", "levels", "result"),
    [("win", 3, "won"), ("win", 0.1, "lost"), ("flee", 3, "fled"), ("catch", 3, "caught")],
)
def test_each_ending_is_told_apart(cartridge, goal, levels, result):
    settings = {"goals": [goal], "levels": (levels, levels), "party": (3, 3), "wild": 0}
    with make("Battle-v0", cartridge=cartridge, **settings) as env:
        env.reset(seed=1)
        if goal == "catch":
            while any(move.name in ("SELFDESTRUCT", "EXPLOSION") for move in env.scenario.foes[0].moves):
                env.reset()  # such a foe may end the battle before a ball holds
            env.reset(options={"scenario": replace(env.scenario, bag=dict.fromkeys(env.scenario.bag, 50))})
            while not env.step(OtherAction.THROW if OtherAction.THROW in env.choices else min(env.choices))[
                2
            ]:
                pass
        else:
            assert fight(None, env, 1).succeeded == (result != "lost")
        assert env.arena.result == result


def test_no_trainer_or_area_is_in_both_splits():
    with make("Play-v0") as env:
        train, test, every = (GameOpponents(env.session.game, split) for split in ("train", "test", "all"))
    assert train.trainers and test.trainers
    assert sorted(one.trainer for one in train.trainers + test.trainers) == sorted(
        one.trainer for one in every.trainers
    )

    def areas(split):
        with make("Navigate-v0", split=split, until="badge-1") as env:
            return {env.reset(seed=seed)[1]["area"] for seed in range(20)}

    assert areas("train").isdisjoint(areas("test"))


def test_a_milestone_pays_once():
    with make("Play-v0", until="badge-1", max_steps=5) as env:
        env.reset(seed=0)
        assert env.step(BUTTONS.index("b"))[1] == 0
        env.session.load(harvesting.start_states(load_cartridge(None), "starter")[-1])
        steps = [env.step(len(BUTTONS)) for _ in range(4)]
    assert [step[1:4] for step in steps] == [(1, False, False), *[(0, False, False)] * 2, (0, False, True)]


def test_start_states_are_cached_and_a_damaged_cache_is_made_again(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TALLGRASS_CACHE", str(tmp_path))
    meadow = load_cartridge(None)
    first = harvesting.start_states(meadow, "starter")
    assert "Playing" in capsys.readouterr().err
    assert (harvesting.start_states(meadow, "starter"), capsys.readouterr().err) == (first, "")
    kept = tmp_path / f"{meadow.sha1}-starter.zip"
    kept.write_bytes(kept.read_bytes()[:-99])
    assert harvesting.start_states(meadow, "starter") == first

    monkeypatch.setenv("TALLGRASS_CACHE", str(kept))
    with pytest.raises(BadInput, match="TALLGRASS_CACHE"):
        harvesting.start_states(meadow, "starter")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("Play-v0", {"until": "badge-8"}, "no milestone"),
        ("Battle-v0", {"split": "dev"}, "split"),
        ("Navigate-v0", {"cartridge": "absent.gb"}, "no cartridge"),
    ],
)
def test_a_bad_argument_is_named(name, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        make(name, **arguments)

import gymnasium
import numpy as np
import pytest
from drawn_views import drawn
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.geography import Tile
from tallgrass.envs.grid_env import LEASH, SPARE_STEPS, NavigateGridEnv
from tallgrass.envs.grid_layouts import LAYOUTS
from tallgrass.envs.grid_rules import landings
from tallgrass.envs.grid_tasks import CENTRE, GridSettings, Task, draw_task
from tallgrass.envs.observation import WAIT, terrain_planes
from tallgrass.executor.astar import cheapest_moves

UP, DOWN, LEFT, RIGHT = Direction


def playing(picture, wanderers=()):
    env = NavigateGridEnv(render_mode="ansi")
    env.reset(seed=0, options={"task": Task(drawn(picture), wanderers, cheapest=5)})
    return env


@pytest.mark.filterwarnings("error")
def test_the_registered_environment_passes_both_checkers():
    env = gymnasium.make("tallgrass.envs:NavigateGrid-v0").unwrapped
    check_env(env)
    check_env_for_sb3(env)


def test_a_seed_fixes_the_ground_and_the_people():
    def film(seed):
        env = NavigateGridEnv(render_mode="ansi", layouts=["town"], crowd=0.3)
        env.reset(seed=seed)
        return [env.step(WAIT) and env.render() for _ in range(20)]

    assert film(1) == film(1) != film(2)
    assert len(set(film(1))) > 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_astar_pays_exactly_the_cheapest_cost_while_everyone_stands_still(layout):
    env = NavigateGridEnv(layouts=[layout], wanderers=0)
    for seed in range(25):
        _, info = env.reset(seed=seed)
        assert env.view.player == (CENTRE, CENTRE)
        tiles = env.view.tiles.copy()
        steps = [env.step(move) for move in cheapest_moves(env.view)]
        assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
        assert sum(step[1] for step in steps) == pytest.approx(-0.1 * info["cheapest"])
        assert np.array_equal(env.view.tiles, tiles)


def test_generated_tasks_hold_every_role_and_long_detours():
    rng = np.random.default_rng(0)
    views = [draw_task(rng, GridSettings()).view for _ in range(300)]
    assert np.any([terrain_planes(view) for view in views], axis=(0, 2, 3)).all()
    assert max(len(cheapest_moves(view)) for view in views) > 35


def test_the_observation_shows_the_ground_the_player_and_the_waypoint_only():
    observation, *_ = playing('@."P ..vX').step(RIGHT)
    assert observation.keys() == {"terrain", "player", "waypoint"}
    assert (observation["player"], observation["waypoint"]) == (1, 18)
    assert observation["terrain"].sum(axis=(1, 2)).tolist() == [6, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1]


def test_masks_rule_out_only_what_cannot_happen():
    env = playing('#^# P@" #v# #X#')
    assert env.action_masks().tolist() == [False, True, False, True, True]
    _, reward, *_ = env.step(LEFT)
    assert (env.view.player, reward) == ((1, 1), -0.1)


def test_pacing_only_costs_and_runs_out_of_time():
    env = playing("@...X")
    steps = [env.step((RIGHT, LEFT)[count % 2]) for count in range(10 + SPARE_STEPS)]
    assert all(reward < 0 and not arrived for _, reward, arrived, _, _ in steps)
    assert [step[3] for step in steps[-2:]] == [False, True]


def test_wanderers_keep_to_free_ground_near_home():
    env = playing("..@..... P.P..... ##v##### .......X", wanderers=((2, 1),))
    seen = set()
    for _ in range(SPARE_STEPS):
        env.step(WAIT)
        assert env.view.people.sum() == 2
        assert env.action_masks()[:WAIT].tolist() == (landings(env.view)[:, 2] >= 0).tolist()
        seen |= {(x, y) for y, x in np.argwhere(env.view.people).tolist()}
    assert len(seen) > 3
    assert env.view.player not in seen
    assert all(env.view.tiles[y, x] == Tile.FLOOR and y < 2 and abs(x - 2) <= LEASH for x, y in seen)

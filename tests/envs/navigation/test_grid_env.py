import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3
from support.drawn_views import drawn
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.geography import Tile
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.navigation.grid_env import SPARE_STEPS, WANDER_RADIUS, NavigateGridEnv
from tallgrass.envs.navigation.grid_layouts import LAYOUTS
from tallgrass.envs.navigation.grid_rules import move_destinations
from tallgrass.envs.navigation.grid_tasks import CENTRE, GridSettings, GridTask, sample_task
from tallgrass.envs.navigation.observation import WAIT, terrain_planes
from tallgrass.executor.navigation.astar import cheapest_moves

UP, DOWN, LEFT, RIGHT = Direction


def playing(picture, wanderers=()):
    env = NavigateGridEnv(render_mode="ansi")
    env.reset(seed=0, options={"task": GridTask(drawn(picture), wanderers, cheapest=5)})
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
    views = [sample_task(rng, GridSettings()).view for _ in range(300)]
    assert np.any([terrain_planes(view) for view in views], axis=(0, 2, 3)).all()
    assert max(len(cheapest_moves(view)) for view in views) > 35


def test_a_task_keeps_to_its_subgoal_distance_and_hazards():
    rng = np.random.default_rng(0)
    for _ in range(20):
        task = sample_task(rng, GridSettings(subgoals=["talk_to"], distance=(4, 6), hazards=["people"]))
        (x, y), view = task.view.waypoint, task.view
        assert 4 <= task.cheapest <= 6
        assert 1 in [abs(x - u) + abs(y - v) for v, u in np.argwhere(view.people)]
        assert not terrain_planes(view)[1:-1].any()
        view = sample_task(rng, GridSettings(subgoals=["train"])).view
        assert view.tiles[view.waypoint[::-1]] == Tile.GRASS


def test_settings_that_no_task_meets_are_refused(monkeypatch):
    monkeypatch.setattr("tallgrass.envs.navigation.grid_tasks.MAX_ATTEMPTS", 20)
    with pytest.raises(BadInput, match="subgoals, hazards"):
        sample_task(np.random.default_rng(0), GridSettings(subgoals=["train"], hazards=[]))


def test_the_vector_form_repeats_the_single_one_step_for_step():
    rng = np.random.default_rng(0)
    tasks = [sample_task(rng, GridSettings(crowd=0.1, wanderers=0, distance=(1, 12))) for _ in range(24)]
    vector = gymnasium.make_vec("tallgrass.envs:NavigateGrid-v0", len(tasks), render_mode="ansi")
    singles = dict(enumerate(NavigateGridEnv(render_mode="ansi") for _ in tasks))
    vector.reset(seed=0, options={"tasks": tasks})
    for row, single in singles.items():
        single.reset(options={"task": tasks[row]})
    endings = set()
    while singles:
        actions = rng.integers(5, size=len(tasks))
        (batch, *results, _), masks, pictures = vector.step(actions), vector.action_masks(), vector.render()
        assert batch in vector.observation_space
        for row, single in list(singles.items()):
            observation, *result, _ = single.step(actions[row])
            assert result == [column[row] for column in results]
            assert all(np.array_equal(batch[key][row], value) for key, value in observation.items())
            assert (masks[row].tolist(), pictures[row]) == (single.action_masks().tolist(), single.render())
            if any(result[1:]):
                endings.add(tuple(result[1:]))
                del singles[row]
    assert endings == {(True, False), (False, True)}


def test_in_the_vector_form_wanderers_never_share_a_cell_and_episodes_restart():
    vector = gymnasium.make_vec("tallgrass.envs:NavigateGrid-v0", 64)
    vector.reset(
        seed=0, options={"tasks": [GridTask(drawn("X@...... .P.P.... ##v#####"), ((1, 1), (3, 1)), 1)]}
    )
    seen = np.zeros((15, 15), bool)
    for _ in range(100):
        people = vector.step(np.full(64, WAIT))[0]["terrain"][:, -1]
        assert (people.sum(axis=(1, 2)) == 2).all()
        seen |= people.any(axis=0)
    assert seen[:2, :7].astype(int).tolist() == [[1, 0, 1, 1, 1, 0, 0], [1, 1, 1, 1, 1, 1, 0]]
    _, _, arrived, _, _ = vector.step(np.full(64, LEFT))
    batch, rewards, ended, _, _ = vector.step(np.full(64, RIGHT))
    assert arrived.any()
    assert (batch["player"][arrived] == 1).all()
    assert not (rewards[arrived].any() or ended[arrived].any())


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
        assert env.action_masks()[:WAIT].tolist() == (move_destinations(env.view)[:, 2] >= 0).tolist()
        seen |= {(x, y) for y, x in np.argwhere(env.view.people).tolist()}
    assert len(seen) > 3
    assert env.view.player not in seen
    assert all(env.view.tiles[y, x] == Tile.FLOOR and y < 2 and abs(x - 2) <= WANDER_RADIUS for x, y in seen)

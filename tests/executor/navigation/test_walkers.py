import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.drawn_views import drawn
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.geography import Tile
from tallgrass.envs.navigation.grid_env import NavigateGridEnv
from tallgrass.envs.navigation.grid_rules import possible_moves
from tallgrass.envs.navigation.grid_tasks import GridSettings, GridTask
from tallgrass.envs.navigation.view import WINDOW, View
from tallgrass.executor.navigation import walkers
from tallgrass.executor.navigation.evaluation import sit_exam
from tallgrass.executor.navigation.walkers import GreedyWalker, PlainAStarWalker, make_walker
from tallgrass.executor.training.scores import score

UP, DOWN, LEFT, RIGHT = Direction
competent = pytest.mark.parametrize("spec", ["astar", "learned"])


@competent
@pytest.mark.parametrize(
    ("picture", "move"),
    [
        ("@#X ...", DOWN),
        ("@PX ...", DOWN),
        ("@<X ...", DOWN),
        ("@>X ...", RIGHT),
        ('@""X ....', DOWN),  # two more steps are cheaper than two tiles of grass
        ('@"X .#. ...', RIGHT),  # four more are dearer than one
        ("@PX", None),
        (".@.P.X", None),
    ],
)
def test_the_first_move(spec, picture, move):
    assert make_walker(spec, 0).choose(drawn(picture)) == move


def test_the_yardsticks_ignore_grass_and_dead_ends():
    assert PlainAStarWalker().choose(drawn('@""X ....')) == RIGHT
    assert GreedyWalker().choose(drawn("@.#X .##. ....")) == RIGHT
    assert PlainAStarWalker().choose(drawn("@.#X .##. ....")) == DOWN


@competent
def test_a_fence_is_walked_round(spec):
    assert make_walker(spec, 0).choose(drawn("@X ..", fences={(0, 0): RIGHT})) == DOWN


@competent
def test_a_player_on_a_doorway_drawn_as_wall_steps_off_it(spec):
    assert make_walker(spec, 0).choose(replace(drawn("#@X"), player=(0, 0))) == RIGHT


@competent
@pytest.mark.parametrize("ground", [Tile.FLOOR, Tile.GRASS])
def test_a_way_that_winds_through_the_whole_window(spec, ground):
    tiles, nothing = np.full((WINDOW, WINDOW), ground, np.uint8), np.zeros((WINDOW, WINDOW), np.uint8)
    tiles[1::4, :-1] = tiles[3::4, 1:] = Tile.WALL
    env, walker = NavigateGridEnv(), make_walker(spec, 0)
    env.reset(options={"task": GridTask(View(tiles, nothing, nothing, (0, 0), (0, 14)), (), 126)})
    for _ in range(126):
        env.step(walker.choose(env.view))
    assert env.view.player == (0, 14)


def test_the_shipped_policy_matches_astar_on_held_out_grids():
    learned, astar = (sit_exam(make_walker(spec, 0), GridSettings(), 300) for spec in ("learned", "astar"))
    result = score(learned, astar)
    assert result.success_rate >= 0.995
    assert result.cost_ratio < 1.01


def test_the_map_is_made_again_only_when_the_scene_changes(monkeypatch):
    maps, make_map = [], walkers.action_logits
    monkeypatch.setattr(walkers, "action_logits", lambda *given: maps.append(1) or make_map(*given))
    walker, view = make_walker("learned", 0), drawn("@..X .##. ....")
    assert walker.choose(view) == RIGHT
    assert walker.choose(replace(view, player=(3, 2), tiles=view.tiles.copy())) == UP
    assert len(maps) == 1
    assert walker.choose(replace(view, waypoint=(0, 2))) == DOWN
    for grid, value in [(view.people, 1), (view.tiles, Tile.WALL), (view.fences, 1 << RIGHT)]:
        assert walker.choose(view) == RIGHT
        before, grid[0, 2] = grid[0, 2], value
        assert walker.choose(view) == DOWN
        grid[0, 2] = before


def test_a_restored_random_walker_goes_on_as_the_first_would():
    view, first, second = drawn("#.# .@. #X#"), make_walker("random", 1), make_walker("random", 2)
    assert {first.choose(view) for _ in range(40)} == set(possible_moves(view))
    second.restore(json.loads(json.dumps(first.state())))
    assert [second.choose(view) for _ in range(20)] == [first.choose(view) for _ in range(20)]


def test_playing_imports_no_torch():
    script = (
        "import sys, gymnasium; from tallgrass.executor.navigation.walkers import make_walker;"
        "env = gymnasium.make('tallgrass.envs:NavigateGrid-v0').unwrapped; env.reset(seed=0);"
        "assert make_walker('learned', 0).choose(env.view) is not None; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

from dataclasses import replace

import pytest
from support.drawn_views import drawn
from tallgrass.bridge.controls import Direction
from tallgrass.envs.navigation.grid_distances import costs_from_player, costs_to_waypoint
from tallgrass.envs.navigation.grid_rules import index_of, possible_moves

UP, DOWN, LEFT, RIGHT = Direction


@pytest.mark.parametrize(
    ("picture", "cost"),
    [
        ("@.X", 2),
        ('@"X', 4),
        ("@>X", 2),
        ('@>"X', 5),
        ("@ v X", 2),
        ("@#X", None),
        ("@PX", None),
        ("@<X", None),
        ("@vX", None),
        ("@>>X", None),
        ("@>PX", None),
        ("X#############@", None),  # the window does not wrap
    ],
)
def test_the_cost_of_a_way(picture, cost):
    view = drawn(picture)
    expected = float("inf") if cost is None else cost
    assert costs_from_player(view)[index_of(view.waypoint)] == expected
    assert costs_to_waypoint(view)[index_of(view.player)].min() == expected


def test_a_fence_bars_one_way_out_of_one_cell():
    view = drawn(".@X", fences={(1, 0): RIGHT})
    assert possible_moves(view) == [LEFT]
    assert possible_moves(replace(view, player=(2, 0))) == [LEFT]


def test_a_hop_can_only_be_finished():
    assert possible_moves(replace(drawn("@.. .v. ..X"), player=(1, 1))) == [DOWN]

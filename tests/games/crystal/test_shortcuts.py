"""What saves frames on a journey, on the real game."""

import pytest
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.subgoals import GoTo


@pytest.mark.parametrize("avoid", [False, True])
def test_the_order_to_avoid_trainers_goes_round_their_sight(rig, avoid):
    rig.hero()
    rig.warp("route-32", 13, 20)
    rig.tree.set_orders(Orders(avoid_trainers=avoid))
    rig.succeed(GoTo(area="route-32", cell=(13, 24)))
    assert len(rig.logged("battle")) == (0 if avoid else 1)


@pytest.mark.parametrize(("move", "ropes"), [("PSYCHIC", 1), ("DIG", 2)])
def test_a_long_walk_back_is_skipped_by_a_move_or_else_a_rope(rig, move, ropes):
    rig.hero()
    rig.equip([rig.member("MEWTWO", 100, move)], {"ESCAPE ROPE": 2})
    rig.calm("union-cave-1f")
    rig.warp("route-32", 6, 80)
    rig.succeed(GoTo(area="union-cave-1f"))
    rig.warp("union-cave-1f", 17, 29)
    assert rig.now.escape.to == ("route-32", 6, 79)
    rig.succeed(GoTo(area="route-32", cell=(7, 80)))
    assert rig.now.bag == {"ESCAPE ROPE": ropes}
    assert rig.tree.steps["policy"] < 10 and rig.now.escape is None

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

"""What saves frames on a journey, on the real game."""

from tallgrass.bridge.orders import Orders
from tallgrass.bridge.subgoals import GoTo


def test_the_order_to_avoid_trainers_crosses_a_road_of_nine_with_one_battle(rig):
    rig.hero()
    rig.warp("route-8", 4)
    rig.tree.set_orders(Orders(avoid_trainers=True))
    rig.succeed(GoTo(area="lavender-town"))
    assert sum(bool(thing.sight) for thing in rig.game.atlas.areas["route-8"].things) == 9
    assert len(rig.logged("battle")) == 1

"""What saves frames on a journey, on the real game."""

import pytest
from tallgrass.bridge.controls import wait
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.snapshot import Glance, Mode, Snapshot
from tallgrass.bridge.subgoals import GoTo, TalkTo
from tallgrass.games.red.addresses import RED as at

ARROW_PLACE, ARROW = at.wTileMap + 16 * 20 + 18, 0xEE


def test_the_order_to_avoid_trainers_crosses_a_road_of_nine_with_one_battle(rig):
    rig.hero()
    rig.warp("route-8", 4)
    rig.tree.set_orders(Orders(avoid_trainers=True))
    rig.succeed(GoTo(area="lavender-town"))
    assert sum(bool(thing.sight) for thing in rig.game.atlas.areas["route-8"].things) == 9
    assert len(rig.logged("battle")) == 1


def deep_in_a_cave(rig, *moves):
    rig.hero(*moves)
    rig.calm("mt-moon-1f", "pewter-gym")
    rig.bag({"ESCAPE ROPE": 2})
    rig.warp("mt-moon-1f", 2, outside="route-4")
    assert rig.now.escape.to == ("pallet-town", 5, 6)


@pytest.mark.parametrize(("moves", "ropes"), [((), 1), (("DIG",), 2)])
def test_a_long_walk_back_is_skipped_by_a_move_or_else_a_rope(rig, moves, ropes):
    deep_in_a_cave(rig, *moves)
    rig.succeed(GoTo(area="route-1"))
    assert rig.now.bag == {"ESCAPE ROPE": ropes}
    assert rig.tree.steps["policy"] < 20 and rig.now.escape is None


@pytest.mark.parametrize(("goal", "keep"), [("route-4", ()), ("route-2", ("ESCAPE ROPE",))])
def test_no_rope_is_used_for_a_near_goal_or_against_orders(rig, goal, keep):
    deep_in_a_cave(rig)
    rig.tree.set_orders(Orders(keep=keep))
    rig.do(GoTo(area=goal, budget=600))
    assert rig.now.bag == {"ESCAPE ROPE": 2} and rig.tree.steps["policy"] > 20


def test_a_page_counts_as_text_from_the_pause_before_its_prompt(rig):
    """The button is then down when the game first looks, which saves two frames a page."""
    rig.warp("oaks-lab")
    rig.tree.assign(TalkTo(thing="oaks-lab/oak-1"))
    while rig.game.mode() is Mode.FREE:
        rig.tick()
    while rig.memory[ARROW_PLACE] != ARROW:
        assert rig.game.mode() is Mode.BUSY
        rig.machine.run(wait(1))
    assert rig.game.mode() is Mode.TEXT


def test_a_repel_is_used_at_sea(rig):
    rig.hero()
    rig.calm("route-21")
    rig.bag({"REPEL": 1})
    rig.write(at.wRepelRemainingSteps, [0])
    rig.warp("cinnabar-island")
    rig.succeed(GoTo(area="route-21", cell=(4, 30)))
    assert rig.now.repel_steps and not rig.now.bag


def test_a_glance_shows_what_a_snapshot_does_through_a_walk_among_people_and_doors(rig, monkeypatch):
    glance, seen = rig.game.glance, []

    def compared():
        brief, whole = glance(), rig.game.snapshot()
        assert (brief.mode, brief.position, brief.actors) == (whole.mode, whole.position, whole.actors)
        seen.append(type(brief))
        return brief

    monkeypatch.setattr(rig.game, "glance", compared)
    rig.hero()
    rig.succeed(GoTo(area="route-2"))
    assert seen.count(Glance) > 50 and Snapshot in seen

"""Journeys through each kind of obstacle, on worlds drawn in text."""

import json

import pytest
from drawn_world import DOWN, RIGHT, DrawnGame, area, atlas, thing
from support.rig import Rig
from tallgrass.bridge.attribution import charged_layer
from tallgrass.bridge.facts import Ability, can, gone, visited
from tallgrass.bridge.geography import Door, Lever, Link, LinkKind, Operation, Position, ThingKind
from tallgrass.bridge.outcomes import Cause, Layer
from tallgrass.bridge.snapshot import Question
from tallgrass.bridge.story import Backbone, Gate, Story
from tallgrass.bridge.subgoals import GoTo, TalkTo, Use

DEVICE = {"kind": ThingKind.DEVICE, "solid": False}


def rig(world, start=("a", 0, 0), facts=(), guards=(), **options):
    game = DrawnGame(world, start, facts, guards)
    game.story = Story(goal="", backbone=Backbone(), route=())
    return Rig(game, game, **options)


def to(x, y, where="a", **fields):
    return GoTo(area=where, cell=(x, y), **fields)


def test_a_split_floor_is_crossed_by_way_of_another():
    upper = area("a", "...#...", links=(Link((2, 0), Position("b", 0, 0)),))
    lower = area("b", ".....", links=(Link((4, 0), Position("a", 4, 0)),))
    run = rig(atlas(upper, lower))
    run.succeed(to(6, 0))
    assert run.tree.steps == {"policy": 8, "fallback": 0, "puzzle": 0}


@pytest.mark.parametrize("walker", ["learned", "astar"])
def test_stairs_underfoot_are_taken_by_stepping_off_and_on(walker):
    upper = area("a", "...", links=(Link((2, 0), Position("b", 0, 0)),))
    run = rig(atlas(upper, area("b", "..")), start=("a", 2, 0), walker=walker)
    run.succeed(GoTo(area="b"))
    assert run.tree.steps == {"policy": 2, "fallback": 0, "puzzle": 0}


def test_a_ledge_is_one_way():
    run = rig(atlas(area("a", ". v .")))
    run.succeed(to(0, 2))
    outcome = run.do(to(0, 0))
    assert (outcome.cause, charged_layer(outcome)) == (Cause.NO_ROUTE, Layer.PLANNER)


def test_the_policy_walks_off_the_edge_of_an_area():
    edge = Link((29, 0), Position("b", 0, 0), LinkKind.EDGE, RIGHT)
    run = rig(atlas(area("a", "." * 30, links=(edge,)), area("b", "..")))
    run.succeed(GoTo(area="b"))
    assert run.tree.steps["policy"] == 30


def test_a_slide_is_counted_as_a_puzzle_step():
    run = rig(atlas(area("a", "..###..", links=(Link((1, 0), Position("a", 5, 0), LinkKind.SLIDE),))))
    run.succeed(to(6, 0))
    assert run.tree.steps["puzzle"] == 1


@pytest.mark.parametrize(("glyph", "ability"), [("T", Ability.CUT), ("~~~", Ability.SWIM)])
def test_an_ability_opens_a_way_only_when_it_may_be_used(glyph, ability):
    world, goal = atlas(area("a", f"..{glyph}..")), to(3 + len(glyph), 0)
    assert rig(world).do(goal).cause is Cause.NO_ROUTE
    run = rig(world, facts=[can(ability)])
    run.succeed(goal)
    assert run.game.used == [ability]


def test_flying_reaches_only_visited_places():
    world = atlas(area("a", "..", outdoors=True), area("b", "...", outdoors=True, landing=(0, 0)))
    assert rig(world, facts=[can(Ability.FLY)]).do(to(2, 0, "b")).cause is Cause.NO_ROUTE
    rig(world, facts=[can(Ability.FLY), visited("b")]).succeed(to(2, 0, "b"))


def test_a_door_drawn_as_a_wall_opens_with_its_key():
    door = Door(((2, 0),), ("open",), Operation("a/lock", ("open",), needs=("has:KEY",)))
    world = atlas(area("a", "..#..", doors=(door,), things=(thing("a/lock", 2, 0, **DEVICE),)))
    assert rig(world).do(to(4, 0)).cause is Cause.NO_ROUTE
    rig(world, facts=["has:KEY"]).succeed(to(4, 0))


def test_a_lift_is_told_its_floor():
    floors = [
        Link((0, 1), Position(name, 0, 0), push=DOWN, prepare=Operation("a/panel", (f"at-{name}",), (name,)))
        for name in "bc"
    ]
    lift = area("a", ".# ..", links=tuple(floors), things=(thing("a/panel", 1, 0, **DEVICE),))
    run = rig(atlas(lift, area("b", "."), area("c", ".")))
    run.game.words["a/panel"] = [Question("Which floor?", ("b", "c"))]
    run.succeed(GoTo(area="c"))
    assert run.game.answers == ["c"]


def test_switches_are_pressed_in_an_order_that_works():
    doors = Door(((2, 1),), ("on",)), Door(((5, 1),), ("!on",))
    switches = thing("a/near", 0, 0, **DEVICE), thing("a/far", 4, 0, **DEVICE)
    levers = [
        Lever((term,), (need,), one.id) for one in switches for term, need in (("on", "!on"), ("!on", "on"))
    ]
    run = rig(atlas(area("a", "####### .......", doors=doors, things=switches), levers=levers), ("a", 1, 1))
    assert run.router.survey(run.now).to_position(Position("a", 6, 1)) is not None
    outcome = run.succeed(to(6, 1))
    assert [heard.thing for heard in outcome.conversations] == ["a/near", "a/far"]


def test_a_boulder_is_pushed_round_a_corner_onto_its_plate():
    drawing = ".....### ........ .....### .....###"
    room = area(
        "a", drawing, doors=(Door(((6, 1),), ("down",)),), things=(thing("a/rock", 1, 1, ThingKind.BOULDER),)
    )
    world = atlas(room, levers=[Lever(("down",), (can(Ability.PUSH),), "a/rock", Position("a", 3, 3))])
    assert rig(world).do(to(7, 1)).cause is Cause.NO_ROUTE
    run = rig(world, facts=[can(Ability.PUSH)])
    run.succeed(to(7, 1))
    assert run.tree.steps["puzzle"] == 4


def test_an_item_in_the_way_is_picked_up_unless_the_bag_is_full():
    world = atlas(area("a", ".....", things=(thing("a/ball", 2, 0, ThingKind.ITEM),)))
    assert gone("a/ball") in rig(world).succeed(to(4, 0)).gained
    outcome = rig(world, facts=["bag-full"]).do(to(4, 0))
    assert (outcome.cause, outcome.detail) == (Cause.BLOCKED, "The way is blocked by ball.")


def gap():
    return rig(atlas(area("a", "..#.. ..... ..#..", things=(thing("a/idler", 2, 1, wanders=True),))))


def test_a_person_in_a_one_tile_gap_is_waited_for():
    run = gap()

    def step_aside():
        if run.game.frame > 400:
            run.game.places["a/idler"] = Position("a", 4, 2)

    run.game.each_frame = step_aside
    assert run.succeed(to(4, 0)).frames > 400
    assert run.tree.steps["fallback"] == 0


def test_a_person_who_never_moves_is_named():
    outcome = gap().do(to(4, 0))
    assert (outcome.cause, outcome.detail) == (Cause.BLOCKED, "The way is blocked by idler.")


GUARD = Gate(about="No pass, no entry.", area="a", cells=((2, 0),), needs=("pass",))


def test_being_turned_back_is_reported_remembered_and_tried_again_after_news():
    run = rig(atlas(area("a", ".....")), guards=[GUARD])
    outcome = run.do(to(4, 0))
    assert outcome.cause is Cause.TURNED_BACK and GUARD.about in outcome.detail
    again = run.do(to(4, 0))
    assert (again.cause, again.conversations) == (Cause.NO_ROUTE, ())
    run.game.facts.add("pass")
    run.succeed(to(4, 0))


def test_a_known_gate_is_walked_round():
    run = rig(atlas(area("a", "..... .###. .....")), guards=[GUARD], gates=[GUARD])
    assert run.succeed(to(4, 0)).conversations == ()


def test_a_conversation_across_a_counter_is_reported_whole_with_its_answers():
    run = rig(atlas(area("a", "..=.", things=(thing("a/clerk", 3, 0),))))
    run.game.words["a/clerk"] = [
        "One.",
        Question("Tea?", ("YES", "NO")),
        "Two.",
        Question("Cake?", ("YES", "NO")),
    ]
    (heard,) = run.succeed(TalkTo(thing="a/clerk", answers=("no",))).conversations
    assert (heard.speaker, heard.text, run.game.answers) == ("clerk", "One. Two.", ["NO", "YES"])


@pytest.mark.parametrize(
    ("fields", "answer"), [({}, "NO"), ({"until": ("rich",)}, "NO"), ({"answers": ("yes",)}, "YES")]
)
def test_a_price_is_only_paid_for_what_the_subgoal_wants_and_the_planner_hears_of_the_choice(fields, answer):
    run = rig(atlas(area("a", "...", things=(thing("a/pedlar", 2, 0),))))
    run.game.words["a/pedlar"] = [
        "A fish for 500.",
        Question("Deal?", ("YES", "NO"), "A fish for 500. Deal?", 500),
    ]
    heard = run.do(TalkTo(thing="a/pedlar", **fields)).conversations[0]
    assert (heard.question, heard.answer, len(heard.other_answers)) == ("Deal?", answer, 1)
    assert (run.game.answers[0], run.logged("answer")[0].question) == (answer, "A fish for 500. Deal?")


def test_dialogue_pre_empts_a_subgoal_which_then_goes_on():
    run, ticks = rig(atlas(area("a", "....."))), []

    def interrupt():
        if run.game.frame == 32:
            run.game.pages.extend(["Wait!", "Go on."])

    run.game.each_frame = interrupt
    run.tree.assign(to(4, 0))
    while run.tree.subgoal:
        run.tick()
        ticks.append(run.tree.root.tip().name)
    walk = "reach the tile by the policy"
    assert ticks == [walk, "read on", "read on", walk, "hand back"]
    assert run.tree.take_outcome().succeeded


def test_the_game_alone_says_that_a_subgoal_is_done():
    outcome = rig(atlas(area("a", "...", things=(thing("a/sage", 2, 0),)))).do(
        TalkTo(thing="a/sage", until=("wise",))
    )
    assert (outcome.cause, outcome.detail) == (Cause.NO_EFFECT, "sage: Hello.")


@pytest.mark.parametrize("subgoal", [TalkTo(thing="a/nobody"), GoTo(area="z"), to(9, 9), Use(item="X")])
def test_what_does_not_exist_is_invalid(subgoal):
    assert rig(atlas(area("a", ".."))).do(subgoal).cause is Cause.INVALID


def test_a_budget_counts_frames():
    assert rig(atlas(area("a", "." * 60))).do(to(59, 0, budget=100)).cause is Cause.OUT_OF_BUDGET


FIELD = " ".join(["." * 40] * 15)


def test_a_stalled_walker_is_replaced_and_each_step_is_counted():
    run = rig(atlas(area("a", FIELD)), walker="random")
    run.succeed(to(39, 7))
    assert run.tree.steps["fallback"] > 0 and run.logged("walker_fallback")
    assert sum(run.tree.steps.values()) == run.game.frame // 16


def test_without_a_fallback_a_stall_is_charged_to_the_executor():
    run = rig(atlas(area("a", " ".join(["." * 400] * 15))), walker="random", fallback=False)
    outcome = run.do(to(399, 7, budget=10**7), frames=10**7)
    assert (outcome.cause, charged_layer(outcome), run.tree.steps["fallback"]) == (
        Cause.STALLED,
        Layer.EXECUTOR,
        0,
    )


def test_a_new_tree_goes_on_from_the_state_of_another():
    first = rig(atlas(area("a", "." * 30)), guards=[GUARD.model_copy(update={"cells": ((20, 0),)})])
    first.tree.assign(to(29, 0))
    first.tick()
    second = Rig(first.game, first.game)
    second.tree.restore(json.loads(json.dumps(first.tree.state())))
    assert second.tree.state() == first.tree.state()
    while second.tree.subgoal:
        second.tick()
    assert second.tree.take_outcome().cause is Cause.TURNED_BACK

"""Added branches, kinds and skills that fail, inherit, or have the usual mistakes."""

from collections import Counter

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from support.rig import Rig
from tallgrass.behavior_trees.extensions import Branch, Extension, SubgoalKind
from tallgrass.behavior_trees.navigation.routing import Destination
from tallgrass.behavior_trees.nodes import Action, Condition, SkillNode, selector, sequence, wait
from tallgrass.behavior_trees.skills.base import Skill
from tallgrass.bridge.controls import hold
from tallgrass.bridge.geography import Position
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.story import Backbone, Story
from tallgrass.bridge.subgoals import CustomSubgoal, TalkTo


def rig(*branches, kinds=()):
    game = DrawnGame(atlas(area("a", ".....", things=(thing("a/sage", 4, 0),))), ("a", 0, 0))
    game.story = Story(goal="", backbone=Backbone(), route=())
    return Rig(game, game, extension=Extension(branches, kinds))


def give_up(board):
    return Action(board, "give up", lambda board: board.fail(Cause.BLOCKED, "too slow"))


def in_hand(board):
    return Condition(board, "in hand?", lambda board: board.state.attempt)


@pytest.mark.parametrize("slot", ["reflex", "free", "subgoal"])
@pytest.mark.parametrize(
    "rest",
    [
        lambda board: [give_up(board)],
        lambda board: [wait(board, 5), give_up(board)],
    ],
)
def test_fail_ends_the_subgoal_from_any_slot(slot, rest):
    run = rig(Branch(slot, lambda board: sequence("impatience", in_hand(board), *rest(board))))
    outcome = run.do(TalkTo(thing="a/sage"), frames=50)
    assert (outcome.cause, outcome.detail) == (Cause.BLOCKED, "too slow")


def test_a_failure_that_a_selector_passes_over_ends_the_subgoal_too():
    def build(board):
        return sequence("impatience", in_hand(board), selector("or", give_up(board), wait(board, 5)))

    assert rig(Branch("free", build)).do(TalkTo(thing="a/sage"), frames=50).cause is Cause.BLOCKED


def test_a_reflex_that_fails_lets_the_text_be_read_first():
    run = rig(Branch("reflex", give_up))
    run.tree.assign(TalkTo(thing="a/sage"))
    run.game.pages.append("Wait!")
    for _ in range(2):
        run.tick()
    assert run.tree.take_outcome().cause is Cause.BLOCKED and run.game.mode() is Mode.FREE


@pytest.mark.parametrize("slot", ["reflex", "free"])
def test_fail_without_a_subgoal_names_the_branch(slot):
    with pytest.raises(BadInput, match=r"'give up' called blackboard\.fail with no subgoal"):
        rig(Branch(slot, give_up)).tick()


class Parent(CustomSubgoal):
    kind: str = "test_parent"

    def carried_out(self, evidence):
        return False


class Child(Parent):
    kind: str = "test_child"


class Grandchild(Child):
    kind: str = "test_grandchild"


@pytest.mark.parametrize("order", [(Parent, Child), (Child, Parent)])
@pytest.mark.parametrize(("given", "nearest"), [(Parent, Parent), (Child, Child), (Grandchild, Child)])
def test_only_the_subtree_of_the_nearest_class_runs_even_if_it_fails(order, given, nearest):
    ran = []

    def kind(subgoal):
        return SubgoalKind(subgoal, lambda board: Condition(board, "fail", lambda _: ran.append(subgoal)))

    assert rig(kinds=tuple(map(kind, order))).do(given()).cause is Cause.NO_EFFECT
    assert set(ran) == {nearest}


@pytest.mark.parametrize("value", [{5: 1}, {1}, (1, 2), Counter("a"), Mode.FREE, float("nan")])
def test_custom_state_that_json_would_change_is_refused_with_its_place(value):
    tree = rig().tree
    tree.blackboard.state.custom["mine"] = [{"fine": [1, 0.5, "a", True, None]}]
    tree.state()
    tree.blackboard.state.custom["mine"].append(value)
    with pytest.raises(BadInput, match=r"blackboard.state.custom\['mine'\]\[1\] "):
        tree.state()


@pytest.mark.parametrize("goal", [[(1, 2)], (1, 2), Position("a", 1, 2), iter([Position("a", 1, 2)])])
def test_a_destination_takes_only_positions(goal):
    with pytest.raises(BadInput, match=r"'there'.*collection of Position\(area, x, y\)"):
        Destination("there", goal)


@pytest.mark.parametrize(
    ("routine", "words"),
    [
        (lambda board: (one for one in [wait(board, 8)]), "the node 'wait 8 frames'.*bridge.controls"),
        (lambda board: (one for one in [board.game.idle(8)]), "yield from"),
        (lambda _: (one for one in ["a"]), "gave 'a'"),
        (lambda _: (one for one in [hold("A", frames=1)]), "the button 'A'"),
        (lambda _: hold("a", frames=1), "and returned Press"),
    ],
)
def test_a_routine_that_gives_no_press_is_named(routine, words):
    rest = type("Rest", (Skill,), {"routine": staticmethod(routine)})
    with pytest.raises(BadInput, match=f"Rest.routine must yield.*{words}"):
        rig(Branch("free", lambda board: SkillNode(board, "rest", lambda _: rest()))).tick()


def test_a_goal_that_gives_no_skill_is_named():
    with pytest.raises(BadInput, match="'rest' must return a Skill"):
        rig(Branch("free", lambda board: SkillNode(board, "rest", lambda board: wait(board, 8)))).tick()

"""The tree as a tree: its leaves' statuses, its composites, the watchdog, and what a user can add."""

import json
import re
from itertools import repeat
from pathlib import Path
from types import ModuleType

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from py_trees.common import Status
from py_trees.composites import Sequence
from pydantic import TypeAdapter, ValidationError
from support.rig import Rig
from tallgrass.behavior_trees.extensions import Extension, branch, subgoal_kind
from tallgrass.behavior_trees.navigation.routing import Destination
from tallgrass.behavior_trees.navigation.travel import travel
from tallgrass.behavior_trees.nodes import Action, Condition, SkillNode, While, sequence, wait
from tallgrass.behavior_trees.skills.base import Skill
from tallgrass.behavior_trees.skills.dialogue import ReadOn
from tallgrass.behavior_trees.tree import draw_tree
from tallgrass.bridge.attribution import charged_layer
from tallgrass.bridge.controls import hold
from tallgrass.bridge.geography import Position
from tallgrass.bridge.outcomes import Cause, Layer
from tallgrass.bridge.story import Backbone, Story
from tallgrass.bridge.subgoals import CustomSubgoal, GoTo, KnownSubgoal, Subgoal, TalkTo
from tallgrass.experiments.api import Settings, play

SAGE = atlas(area("a", ".....", things=(thing("a/sage", 4, 0),)))


def rig(*marked, **options):
    game, module = DrawnGame(SAGE, ("a", 0, 0)), ModuleType("mine")
    game.story = Story(goal="", backbone=Backbone(), route=())
    vars(module).update({f"item{number}": one for number, one in enumerate(marked)})
    return Rig(game, game, extension=Extension.of(module), **options)


def statuses(run, subgoal):
    """Of the skills that ran, as each round left them."""
    seen = []
    run.tree.assign(subgoal)
    while run.tree.subgoal:
        run.tick()
        leaves = (node for node in run.tree.root.iterate() if isinstance(node, SkillNode))
        seen += [(leaf.name, leaf.status) for leaf in leaves if leaf.status is not Status.INVALID]
    return seen


def mash(*_):
    return (press for press in repeat(hold("b", frames=8)))


def test_leaves_run_and_then_succeed():
    run = rig()
    run.game.words["a/sage"] = ["Hello.", "Goodbye."]
    assert statuses(run, TalkTo(thing="a/sage")) == [
        ("reach the tile by the policy", Status.SUCCESS),
        ("use the thing", Status.SUCCESS),
        ("read on", Status.RUNNING),
        ("read on", Status.SUCCESS),
        ("hand back", Status.SUCCESS),
    ]


def test_when_the_policys_leaf_fails_the_selector_goes_on_to_a_star(monkeypatch):
    run = rig()
    monkeypatch.setattr(run.tree.blackboard.walker, "choose", lambda view: None)
    errand = next(node for node in run.tree.root.iterate() if node.name == "go there and do it")
    travel = next(node for node in errand.children if node.name == "travel")
    choice = next(node for node in travel.iterate() if node.name == "policy, or else A*")
    while_pressing = set()
    run.after_press = lambda: while_pressing.add(tuple(leaf.status for leaf in choice.children[:2]))
    assert ("reach the tile by A*", Status.SUCCESS) in statuses(run, GoTo(area="a", cell=(3, 0)))
    assert while_pressing == {(Status.FAILURE, Status.RUNNING)}
    assert run.tree.steps == {"policy": 0, "fallback": 3, "puzzle": 0}


def test_a_skill_that_has_no_effect_is_tried_three_times():
    run = rig()
    run.game.words["a/sage"] = []
    assert statuses(run, TalkTo(thing="a/sage")).count(("use the thing", Status.FAILURE)) == 3
    assert run.tree.take_outcome().cause is Cause.NO_EFFECT


def test_a_routine_that_would_press_for_ever_is_ended_and_fails_the_subgoal():
    run = rig()
    run.game.interact = mash
    outcome = run.do(TalkTo(thing="a/sage"))
    assert (outcome.cause, charged_layer(outcome), run.tree.stuck) == (Cause.STALLED, Layer.EXECUTOR, None)
    assert outcome.detail == (
        "The skill 'use thing' got nowhere in 7,208 frames. The screen showed free in a at (3, 0)"
    )
    run.succeed(GoTo(area="a", cell=(0, 0)))


def test_a_screen_that_never_yields_is_reported_with_its_words_also_after_a_restore():
    def stuck_on_text():
        run = rig()
        run.game.pages.append("What is your name?")
        run.game.advance = lambda: (press for press in [hold("a", frames=100)])
        return run

    first, second = stuck_on_text(), stuck_on_text()
    for _ in range(200):
        first.tick()
    second.game.frame = first.game.frame
    second.tree.restore(json.loads(json.dumps(first.tree.state())))
    while not second.tree.stuck:
        second.tick()
        assert second.game.frame <= ReadOn.budget + 100
    (event,) = second.logged("skill_stalled")
    assert (event.skill, event.screen) == ("read on", "text in a at (0, 0): What is your name?")


def test_progress_renews_a_skills_budget():
    run = rig()
    run.game.pages.append("A long scene.")
    run.game.advance = lambda: (press for press in [hold("a", frames=ReadOn.budget // 2)])
    run.game.each_frame = lambda: run.game.facts.add(f"part {run.game.frame}")
    for _ in range(6):
        run.tick()
    assert not run.tree.stuck and not run.logged("skill_stalled")


def test_a_run_ends_as_stuck_when_the_watchdog_gives_up(tmp_path, monkeypatch):
    monkeypatch.setattr(ReadOn, "budget", 50)
    monkeypatch.setattr(ReadOn, "routine", lambda *_: (press for press in repeat(hold(frames=8))))
    summary = play(Settings(executor="astar", max_frames=5000), tmp_path)
    assert summary.outcome == "stuck" and summary.frames < 5000
    assert re.search(r"'read on' got nowhere.*showed text in .*: \w+ \w+", summary.error)


class Mash(Skill):
    budget = 100

    def routine(self, blackboard):
        return mash()


def test_an_added_branch_that_never_ends_makes_the_run_stuck():
    run = rig(branch("free")(lambda board: SkillNode(board, "mash", lambda _: Mash())))
    run.tick()
    assert not run.tree.stuck
    run.tick()
    assert "'mash' got nowhere" in run.tree.stuck


@pytest.mark.parametrize("slot", ["reflex", "free", "subgoal"])
@pytest.mark.parametrize("style", ["loop", "sequence"])
def test_an_added_branch_has_its_turn_and_is_otherwise_passed_over(slot, style):
    def build(board):
        def is_due(board):
            return "rested" not in board.state.custom

        note = Action(board, "note it", lambda board: board.state.custom.update(rested=True))
        if style == "loop":
            return While(board, "tired", is_due, sequence("rest", note, wait(board, 500)))
        return sequence("rest", Condition(board, "tired?", is_due), note, wait(board, 500))

    plain, extended = rig().succeed(TalkTo(thing="a/sage")), rig(branch(slot)(build))
    assert extended.succeed(TalkTo(thing="a/sage")).frames == plain.frames + 500
    assert extended.tree.state()["memory"]["custom"] == {"rested": True}


def test_an_added_composite_without_memory_cannot_hold_a_round_for_ever():
    run = rig(branch("free")(lambda board: Sequence("twice", False, [wait(board, 1), wait(board, 1)])))
    run.tick()
    assert 2 <= run.game.frame <= 16


class StandAt(CustomSubgoal):
    kind: str = "stand_at"
    x: int

    def carried_out(self, evidence):
        return evidence.now.position.x == self.x


@subgoal_kind(StandAt)
def stand_at(blackboard):
    return travel(blackboard, lambda board: Destination("x", [Position("a", board.attempt.subgoal.x, 0)]))


def test_a_new_kind_of_subgoal_is_carried_out_also_after_a_restore():
    first, second = rig(stand_at), rig(stand_at)
    first.tree.assign(StandAt(x=3))
    second.tree.restore(json.loads(json.dumps(first.tree.state())))
    assert second.tree.subgoal == StandAt(x=3)
    while second.tree.subgoal:
        second.tick()
    assert second.tree.take_outcome().succeeded and second.game.position.x == 3


def test_a_new_kind_without_its_subtree_is_invalid():
    outcome = rig().do(StandAt(x=3))
    assert outcome.cause is Cause.INVALID and "--extend" in outcome.detail


def test_a_subtree_that_does_nothing_cannot_declare_success():
    idle = subgoal_kind(StandAt)(lambda board: Action(board, "nothing", lambda _: None))
    assert rig(idle).do(StandAt(x=3)).cause is Cause.NO_EFFECT


def test_a_stored_subgoal_of_an_unknown_kind_keeps_its_fields_and_a_typed_one_is_refused():
    stored = {"budget": 5, "answers": [], "until": [], "kind": "fish", "upkeep": False, "rod": "old"}
    subgoal = TypeAdapter(Subgoal).validate_python(stored)
    assert TypeAdapter(Subgoal).dump_python(subgoal, mode="json") == stored
    assert subgoal.describe() == "Fish old"
    with pytest.raises(ValidationError):
        TypeAdapter(KnownSubgoal).validate_python(stored)


def test_a_new_kind_may_not_take_a_built_in_name():
    with pytest.raises(TypeError, match="a kind of its own"):

        class Imposter(CustomSubgoal):
            kind: str = "heal"


def test_the_manuals_picture_is_drawn_from_the_tree():
    page = (Path(__file__).parents[2] / "docs" / "tree.md").read_text()
    picture = draw_tree(rig().tree.root)
    assert f"```text\n{picture}\n```" in page, f"docs/tree.md should show:\n{picture}"

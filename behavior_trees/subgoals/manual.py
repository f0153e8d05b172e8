"""The branches for `choose` and `press`, and for a menu that is left open so that they can follow."""

from py_trees.behaviour import Behaviour

from ...bridge.events import Answered
from ...bridge.outcomes import Cause
from ...bridge.snapshot import Mode
from ...bridge.subgoals import Choose, PressButtons, TalkTo
from ..blackboard import Blackboard
from ..nodes import Action, Condition, SkillNode, While, selector, sequence, wait
from ..observe import take_speech
from ..skills.base import Skill
from ..skills.manual import BackOut, PickEntry, PressInTurn
from .errands import aftermath_branch
from .termination import report

IDLE = 4  # frames
YES_OR_NO = ("YES", "NO")
_OPEN_MODES = (Mode.MENU, Mode.SHOP, Mode.QUESTION)


def manual_branches(blackboard: Blackboard) -> list[Behaviour]:
    """They come before the reflexes, which would close the menu or answer the question."""
    hand_over = sequence(
        "hand the menu over",
        Condition(blackboard, "is a subgoal in hand?", lambda board: board.state.attempt),
        Action(blackboard, "note what was said", take_speech),
        report(blackboard, Cause.DONE),
    )
    obey = SkillNode(blackboard, "choose or press", _commanded_skill)
    keep_open = selector("hand over, or else wait", hand_over, wait(blackboard, IDLE))
    refuse = sequence(
        "refuse, and keep the menu",
        Condition(blackboard, "has it failed?", lambda board: board.attempt.failure),
        report(blackboard),
    )
    leave = sequence(
        "leave the menu",
        SkillNode(blackboard, "back out", lambda _: BackOut()),
        Action(blackboard, "note the parting words", _note_parting_words),
    )
    refuse_or_leave = selector("refuse, or else leave", refuse, leave)
    return [
        While(blackboard, "the planner's own buttons are due", _has_buttons, obey),
        While(blackboard, "a subgoal begins in an open menu", _begins_in_a_menu, refuse_or_leave),
        While(blackboard, "a menu is left open for the planner", is_left_open, keep_open),
        aftermath_branch(blackboard),
    ]


def is_left_open(blackboard: Blackboard) -> bool:
    """Whether the game shows a menu or a question that the planner is to answer itself."""
    state, wanted = blackboard.state, blackboard.state.orders.leave_open
    if wanted == "nothing" or blackboard.game.in_battle():
        return False
    attempt, now = state.attempt, blackboard.now
    by_hand = attempt is None or attempt.pressed
    if attempt and not by_hand:
        subgoal = attempt.subgoal
        # A talk with `until` has an aim, which an open menu does not show reached.
        if not isinstance(subgoal, TalkTo) or subgoal.until:
            return False
        if not attempt.tries or state.addressed != subgoal.thing:
            return False
    if now.question:
        return not state.answers and (by_hand or wanted == "questions" or now.entries != YES_OR_NO)
    return now.mode in (Mode.MENU, Mode.SHOP) and (by_hand or bool(now.entries))


def _has_buttons(blackboard: Blackboard) -> bool:
    attempt = blackboard.state.attempt
    if attempt is None or attempt.pressed or attempt.failure:
        return False
    return isinstance(attempt.subgoal, Choose | PressButtons)


def _begins_in_a_menu(blackboard: Blackboard) -> bool:
    attempt = blackboard.state.attempt
    is_new = attempt is not None and attempt.began == blackboard.machine.frame
    return is_new and blackboard.now.mode in _OPEN_MODES


def _note_parting_words(blackboard: Blackboard) -> None:
    """They end the last talk, so they must not pass for an answer to the new subgoal."""
    take_speech(blackboard)
    blackboard.state.addressed = None
    blackboard.attempt.spoke_with.clear()
    blackboard.attempt.journey.spoken_to = False


def _commanded_skill(blackboard: Blackboard) -> Skill:
    subgoal, question = blackboard.attempt.subgoal, blackboard.now.question
    if isinstance(subgoal, PressButtons):
        return PressInTurn(subgoal.buttons)
    assert isinstance(subgoal, Choose)
    if question:
        given = question.choices[subgoal.entry]
        blackboard.record(Answered(question=question.whole or question.text, choice=given))
    return PickEntry(subgoal.entry)

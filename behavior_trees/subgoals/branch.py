"""The subgoal branch: test the subgoal, carry it on, or report why it failed."""

from collections.abc import Sequence

from py_trees.behaviour import Behaviour

from ...bridge.outcomes import Cause
from ...bridge.subgoals import Catch, CustomSubgoal, Train
from ..blackboard import Blackboard
from ..extensions import SubgoalKind, nearest_kind
from ..nodes import Action, Condition, While, selector, sequence
from .errands import errand_subtree
from .hunting import hunting_subtree
from .termination import FrameBudget, Retry, check_effect, check_party, giving_up, is_achieved, report


def subgoal_branch(blackboard: Blackboard, added: Sequence[Behaviour], kinds: Sequence[SubgoalKind]) -> While:
    """The `added` branches run before the subgoal's own subtree."""

    def added_kind(kind: SubgoalKind) -> Behaviour:
        def is_nearest(board: Blackboard) -> bool:
            return nearest_kind(type(board.attempt.subgoal), kinds) is kind

        name = kind.subgoal.kind_name()
        return sequence(name, Condition(blackboard, f"is it {name}?", is_nearest), kind.build(blackboard))

    def is_hunt(board: Blackboard) -> bool:
        subgoal = board.attempt.subgoal
        return isinstance(subgoal, Train) or (isinstance(subgoal, Catch) and subgoal.thing is None)

    def is_errand(board: Blackboard) -> bool:
        return not is_hunt(board) and not isinstance(board.attempt.subgoal, CustomSubgoal)

    by_kind = selector(
        "by kind",
        sequence("errand", Condition(blackboard, "is it an errand?", is_errand), errand_subtree(blackboard)),
        sequence(
            "hunt", Condition(blackboard, "is it train or catch?", is_hunt), hunting_subtree(blackboard)
        ),
        *map(added_kind, kinds),
    )
    carry_out = sequence(
        "carry it out", Action(blackboard, "check for an effect", check_effect), Retry(blackboard, by_kind)
    )
    go_on = sequence(
        "go on", Action(blackboard, "check the party", check_party), *added, giving_up(blackboard, carry_out)
    )
    subgoal = selector(
        "subgoal",
        sequence(
            "succeed", Condition(blackboard, "is it achieved?", is_achieved), report(blackboard, Cause.DONE)
        ),
        sequence(
            "pursue",
            Condition(blackboard, "is it free of failures?", lambda board: board.attempt.failure is None),
            FrameBudget(blackboard, go_on),
        ),
        report(blackboard),
    )
    return While(blackboard, "a subgoal is in hand", lambda board: board.state.attempt, subgoal)

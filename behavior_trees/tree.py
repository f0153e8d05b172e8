"""The tree as a whole, and its picture."""

from collections.abc import Iterator

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

from .added_branch import AddedBranch
from .blackboard import Blackboard
from .extensions import Extension, Slot
from .nodes import SkillNode, While, sequence, wait
from .reflexes.branches import blind_reflexes, reflexes
from .subgoals.branch import subgoal_branch
from .subgoals.errands import aftermath_branch
from .subgoals.manual import manual_branches

IDLE = 4  # frames


def build_tree(blackboard: Blackboard, extension: Extension, with_reflexes: bool = True) -> Behaviour:
    """A sequence of loops by priority. The first whose test holds has the round."""

    def added(slot: Slot) -> list[Behaviour]:
        """An added branch ends the round if it uses a skill, and is otherwise passed over."""
        built = (one.build(blackboard) for one in extension.branches if one.slot == slot)
        if slot != "subgoal":
            return [AddedBranch(blackboard, node) for node in built]
        return [  # here a failure goes up to the subgoal's own report
            node if isinstance(node, While) else While(blackboard, "it has work to do", lambda _: True, node)
            for node in built
        ]

    return sequence(
        "play",
        *added("reflex"),
        *manual_branches(blackboard),
        aftermath_branch(blackboard),
        *(reflexes if with_reflexes else blind_reflexes)(blackboard),
        *added("free"),
        subgoal_branch(blackboard, added("subgoal"), extension.kinds),
        wait(blackboard, IDLE),
    )


def draw_tree(root: Behaviour) -> str:
    """The tree as text: -> is a sequence, ? a selector and * a skill. A subtree that recurs is drawn once."""
    drawn: set[tuple[str, ...]] = set()

    def lines(node: Behaviour, first: str, rest: str) -> Iterator[str]:
        marks = {Sequence: "-> ", Selector: "? ", SkillNode: "* "}
        label = first + next((mark for kind, mark in marks.items() if isinstance(node, kind)), "") + node.name
        if len(names := tuple(one.name for one in node.iterate())) > 2 and names in drawn:
            yield f"{label} (as above)"
            return
        drawn.add(names)
        yield label
        for child in node.children:
            is_last = child is node.children[-1]
            yield from lines(
                child, rest + ("└─ " if is_last else "├─ "), rest + ("   " if is_last else "│  ")
            )

    return "\n".join(lines(root, "", ""))

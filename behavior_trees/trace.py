"""tree.log: the status of every node, and who was pressing, whenever either changes.

After the signature, a line is one of three kinds:
- `tree JSON`: the nodes, as `tree_shape` gives them. It starts the numbering of states afresh.
- `state LETTERS`: the next state, as `tree_statuses` gives it.
- `FRAME STATE PRESSER`: from this frame on. STATE is a number, or `-` while the tree is not playing.
"""

import json
from typing import Any, BinaryIO

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from .nodes import SkillNode

TRACE_SIGNATURE = b"tallgrass tree 1\n"
NOT_TICKED = "."
LETTERS = {Status.RUNNING: "R", Status.SUCCESS: "S", Status.FAILURE: "F", Status.INVALID: NOT_TICKED}
_KINDS = {Sequence: "sequence", Selector: "selector", SkillNode: "skill"}


def tree_shape(node: Behaviour) -> list[Any]:
    """A node as [name, kind, children]."""
    kinds = (name for kind, name in _KINDS.items() if isinstance(node, kind))
    kind = next(kinds, "decorator" if node.children else "leaf")
    return [node.name, kind, [tree_shape(child) for child in node.children]]


def tree_statuses(root: Behaviour) -> str:
    """A letter for each node, parents first. The children of a node that was not ticked are left out."""
    letters, nodes, invalid = [], [root], Status.INVALID
    while nodes:
        if (status := (node := nodes.pop()).status) is invalid:  # most are, and hashing an enum is slow
            letters.append(NOT_TICKED)
        else:
            letters.append(LETTERS[status])
            nodes += node.children[::-1]
    return "".join(letters)


class TreeTrace:
    """Appends to an open tree.log."""

    def __init__(self, file: BinaryIO, root: Behaviour) -> None:
        self._file, self._root = file, root
        self._states: dict[str, int] = {}
        self._last = ""
        if file.tell() == 0:
            file.write(TRACE_SIGNATURE)
        file.write(f"tree {json.dumps(tree_shape(root), separators=(',', ':'))}\n".encode())

    def note(self, frame: int, presser: str) -> None:
        state: int | str = "-"
        if presser != "operator":
            if (letters := tree_statuses(self._root)) not in self._states:
                self._states[letters] = len(self._states)
                self._file.write(f"state {letters}\n".encode())
            state = self._states[letters]
        if (line := f"{state} {presser}\n") != self._last:
            self._last = line
            self._file.write(f"{frame} {line}".encode())

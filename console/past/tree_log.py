"""An index of tree.log, which `behavior_trees/trace.py` writes."""

import json
from array import array
from bisect import bisect_right
from typing import Any

from ...behavior_trees.trace import TRACE_SIGNATURE
from ...bridge.io.errors import BadInput
from ..scenes import describe_tree
from .growing_file import GrowingFile


class TreeLog(GrowingFile):
    """The tree's state, and who was pressing, by frame. It keeps 16 bytes a line."""

    def _forget(self) -> None:
        self._frames, self._entries = array("Q"), list[tuple[bytes, bytes | None, bytes]]()
        self._shape, self._states = b"", list[bytes]()
        self._known: dict[bytes, tuple[bytes, bytes | None, bytes]] = {}  # by the end of a line

    def at(self, frame: int, is_complete: bool) -> dict[str, Any]:
        """`tree` and `presser`, each None where the log does not say. An incomplete one may lag the game."""
        place = bisect_right(self._frames, frame) - 1
        if place < 0 or (place == len(self._frames) - 1 and not is_complete):
            return {"tree": None, "presser": None}
        shape, letters, presser = self._entries[place]
        try:
            tree = letters and describe_tree(json.loads(shape), letters.decode())
        except (ValueError, TypeError, RecursionError):
            raise BadInput(f"{self._path.name} is damaged before frame {frame}.") from None
        return {"tree": tree, "presser": presser.decode(errors="replace")}

    def _add(self, line: bytes) -> None:
        first, _, rest = line.rstrip().partition(b" ")
        if self._bytes_read == 0:
            if line.split() != TRACE_SIGNATURE.split():
                raise BadInput(f"{self._path.name} is of another version. Use the Tallgrass that wrote it.")
        elif first == b"tree":
            self._shape, self._states, self._known = rest, [], {}
        elif first == b"state":
            self._states.append(rest)
        else:
            try:
                if rest not in self._known:
                    state, presser = rest.split(b" ", 1)
                    letters = None if state == b"-" else self._states[int(state)]
                    self._known[rest] = self._shape, letters, presser
                self._frames.append(int(first))
            except (ValueError, IndexError, OverflowError):
                raise BadInput(f"{self._path.name} is damaged at byte {self._bytes_read}.") from None
            self._entries.append(self._known[rest])

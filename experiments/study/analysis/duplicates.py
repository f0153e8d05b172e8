"""Runs of one arm that played the same game, and so are one sample."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....bridge.controls import BUTTONS
from ....bridge.io.errors import BadInput
from ....bridge.io.files import digest
from ....envs.emulator.input_log import read_presses
from ...run.folder import RunFolder
from ..folder import StudyFolder
from ..rows import Row


@dataclass(frozen=True)
class _Trace:
    """A run's button-down events. Frames count from the first, so that idling before it changes nothing."""

    row: Row
    presses: "array[int]"  # frame * len(BUTTONS) + button
    frames: int


def mark_duplicates(rows: Sequence[Row], folder: StudyFolder, budget: int) -> list[Row]:
    """The rows of one arm, with `duplicate_of` set on each that repeats an earlier one."""
    distinct, marked = defaultdict[str, list[_Trace]](list), list[Row]()
    for row in rows:
        run, first = RunFolder(folder.run(row.run)), None
        if run.manifest.exists():  # a run may have died before it began
            trace, others = _trace(row, run.inputs), distinct[_start(run)]
            first = next((other.row.seed for other in others if _same(trace, other, budget)), None)
            if first is None:
                others.append(trace)
        marked.append(replace(row, duplicate_of=first))
    return marked


def _start(run: RunFolder) -> str:
    state = run.start_state.read_bytes() if run.start_state.exists() else b""
    return digest([(run.read_manifest().cartridge_sha1, state)])


def _trace(row: Row, inputs: Path) -> _Trace:
    presses, frame, held = array("q"), 0, frozenset[str]()
    try:
        for press in read_presses(inputs, 1 << 48) if inputs.exists() else ():
            if press.frames:
                presses.extend(
                    sorted(frame * len(BUTTONS) + BUTTONS.index(one) for one in press.buttons - held)
                )
                frame, held = frame + press.frames * bool(presses), press.buttons
    except BadInput:
        if row.summary:  # a process that died may have left half a line
            raise
    return _Trace(row, presses, frame)


def _same(one: _Trace, other: _Trace, budget: int) -> bool:
    """The frame budget and the looks for the goal go by the run's own frames, so a shift moves the end."""
    short, long = sorted((one, other), key=lambda trace: trace.frames)
    if short.row.frames >= budget or (short.row.reached and long.row.reached):
        shared = bisect_left(long.presses, short.frames * len(BUTTONS))
        return shared == len(short.presses) and long.presses[:shared] == short.presses
    return short.row.outcome == long.row.outcome and short.presses == long.presses

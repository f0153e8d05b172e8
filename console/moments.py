"""One moment of a run, whole: all that the page shows of it comes in one answer."""

import base64
from typing import Any

from ..bridge.io.errors import BadInput
from .live import png
from .past.decisions import describe_agent
from .past.history import History
from .run_index import OpenRun
from .scenes import describe_area, describe_scene

_BEGINNINGS = ("subgoal", "plan", "turn")  # of events, after which the tree starts on something new
NO_PICTURE = (
    "The run cannot be replayed here, most likely because its cartridge has moved. "
    "Whoever started the console can see the cause through the control link, and give --cartridge."
)


def lines_until(history: History, frame: int, event: int | None) -> int:
    """How many events had been logged. An `event` makes the moment that of its line, within its frame."""
    if event is not None and event < len(history) and history.frame_of(event) == frame:
        return event + 1
    return history.line_after(frame)


def describe_moment(
    run: OpenRun, frame: int, event: int | None, written: int, is_private: bool
) -> dict[str, Any]:
    """A part that cannot be read is left out, and `problem` says why.

    `written` is the frame up to which inputs.csv is whole. Without a summary, events may go further.
    """
    with run.history() as history:
        frame = min(frame, max(written, history.frame_of(len(history) - 1) if len(history) else 0))
        end = lines_until(history, frame, event)
        won = {one.text: one.frame for one in history.marks if one.topic == "milestone" and one.number < end}
        moment = {"frame": frame, "agent": describe_agent(history, end), "milestones": won}
        moment |= history.usage(end)._asdict()
        looks_back = event == end - 1 and history.event(end - 1)["event"] not in _BEGINNINGS
    moment |= dict.fromkeys(("screen", "scene", "map", "tree", "presser", "problem")) | {"goals": list(won)}
    if frame > written:
        return moment | {"problem": "The run has not written its button presses this far."}
    try:
        with run.seeker() as seeker:
            found, atlas = seeker.moment(frame), seeker.game.atlas
        scene = describe_scene(found.snapshot, found.place, atlas)
        moment |= {"screen": base64.b64encode(png(found.screen)).decode(), "scene": scene}
        moment |= {"goals": seeker.goals}
        if scene and scene["area"]:
            moment["map"] = describe_area(atlas.areas[scene["area"]])
    except (BadInput, OSError) as error:
        moment["problem"] = str(error) if is_private else NO_PICTURE
    try:
        with run.tree_log() as log:
            moment |= log.at(frame - looks_back, run.folder.summary.exists())
    except BadInput as error:
        moment["problem"] = moment["problem"] or str(error)
    return moment

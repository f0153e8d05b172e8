"""Video captions: the current subgoal and the planner's reason, in a band under the screen."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from ...bridge.io.errors import BadInput

BAND_HEIGHT = 48  # before scaling; with the screen's 144, a multiple of the 16 that H.264 wants
MAX_LETTERS = 600  # more than a band can hold
BACKGROUND, SUBGOAL_COLOUR, REASON_COLOUR = "#101613", "#b6f09c", "#dfe8e1"


class Caption(NamedTuple):
    """The text under one picture."""

    subgoal: str = ""
    reason: str = ""


def captions_at(events: Path, frames: range) -> Iterator[Caption]:
    """The caption of each frame: the last subgoal chosen by then, from events.jsonl."""
    chosen = _choices(events)
    caption, coming = Caption(), next(chosen, None)
    for frame in frames:
        while coming is not None and coming[0] <= frame:
            caption, coming = coming[1], next(chosen, None)
        yield caption


def _choices(events: Path) -> Iterator[tuple[int, Caption]]:
    try:
        with events.open("rb") as file:
            for event in map(json.loads, file):
                if event["event"] == "subgoal":
                    who = "Operator: " if event["chosen_by"] == "operator" else ""
                    yield int(event["frame"]), Caption(who + event["label"], str(event["reason"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{events} cannot be read ({error}). --no-captions does without it.") from None


def with_caption(picture: Image.Image, caption: Caption, scale: int) -> Image.Image:
    band = _band(caption, picture.width, scale)
    whole = Image.new("RGB", (picture.width, picture.height + band.height))
    whole.paste(picture)
    whole.paste(band, (0, picture.height))
    return whole


@lru_cache(maxsize=1)
def _band(caption: Caption, width: int, scale: int) -> Image.Image:
    from matplotlib import get_data_path  # slow to import; Pillow's own font lacks accents

    band = Image.new("RGB", (width, BAND_HEIGHT * scale), BACKGROUND)
    size, margin = max(8, 6 * scale), 3 * scale
    pitch, top = size + scale + 1, margin
    for text, face, colour, most in (
        (caption.subgoal, "DejaVuSans-Bold", SUBGOAL_COLOUR, 2),
        (caption.reason, "DejaVuSans", REASON_COLOUR, BAND_HEIGHT),
    ):
        font = ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"{face}.ttf"), size)
        for line in _wrapped(text, font, width - 2 * margin, min(most, (band.height - top) // pitch)):
            ImageDraw.Draw(band).text((margin, top), line, colour, font)
            top += pitch
    return band


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: int, most: int) -> list[str]:
    lines: list[str] = []
    for word in text[:MAX_LETTERS].split():
        if lines and font.getlength(f"{lines[-1]} {word}…") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines if len(lines) <= most else [*lines[: most - 1], f"{lines[most - 1]}…"]

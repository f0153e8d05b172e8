"""Film strips: the real game above, the model below."""

import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageDraw

from ...bridge.io.files import replace_file
from ...envs.frames import HEIGHT, WIDTH, Frames, as_bytes
from ..data.dataset import ClipDataset
from ..data.kinds import Button, OutcomeKind
from .rollouts import Rollout

SCALE = 2
GAP, LINE, MARGIN = 4, 14, 44  # pixels


def enlarged(still: Frames) -> Image.Image:
    return Image.fromarray(as_bytes(still)).resize((SCALE * WIDTH, SCALE * HEIGHT), Image.Resampling.NEAREST)


def strip(dataset: ClipDataset, rollout: Rollout, which: int) -> Image.Image:
    """The film strip of the rollout with the index `which`."""
    rows, across, down = rollout.rows[which], SCALE * WIDTH + GAP, SCALE * HEIGHT + GAP
    captions = [
        "given",
        *(f"{Button(dataset.buttons[row]).name}: {OutcomeKind(dataset.kinds[row]).label}" for row in rows),
    ]
    picture = Image.new("L", (MARGIN + across * len(captions), LINE + 2 * down), "lightgrey")
    pen = ImageDraw.Draw(picture)
    for column, caption in enumerate(captions):
        pen.text((MARGIN + column * across, 1), caption, "black")
    for line, (name, stills) in enumerate((("real", rollout.real), ("model", rollout.predicted))):
        pen.text((GAP, LINE + line * down + down // 2), name, "black")
        for column, still in enumerate([rollout.before[which, 0], *stills[which]]):
            picture.paste(enlarged(still), (MARGIN + column * across, LINE + line * down))
    return picture


def write_strips(path: Path, strips: Iterable[Image.Image]) -> None:
    """Stacks the strips in one PNG. Without any, it writes nothing."""
    if not (strips := list(strips)):
        return
    height, file = strips[0].height, io.BytesIO()
    sheet = Image.new("L", (max(each.width for each in strips), height * len(strips)), "lightgrey")
    for line, each in enumerate(strips):
        sheet.paste(each, (0, line * height))
    sheet.save(file, "PNG", optimize=True)
    replace_file(path, file.getvalue())

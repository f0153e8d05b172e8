"""Writing pictures of a run as a GIF or an MP4."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from imageio_ffmpeg import write_frames
from PIL.Image import Image, Resampling

from ...bridge.io.errors import BadInput
from .captions import Caption, with_caption

PICTURES_PER_SECOND = 20  # a GIF counts in hundredths of a second, so this is exact
FRAMES_PER_PICTURE = 3  # at the game's own speed
DEFAULT_SECONDS = {".gif": 60, ".mp4": 600}
MAX_GIF_SECONDS = 120  # Pillow keeps every picture of a GIF in memory
MAX_SCALE = {".gif": 3, ".mp4": 8}


@dataclass(frozen=True)
class Video:
    """A video for `replay` to write. The path's suffix, .gif or .mp4, picks the format."""

    path: Path
    from_frame: int = 0
    to_frame: int | None = None
    speed: int | None = None  # None for the slowest that fits a minute of GIF or ten of MP4
    scale: int = 2
    captions: bool = True  # the subgoal and the planner's reason, under the screen

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()


def plan_pictures(video: Video, run_frames: int) -> tuple[range, int]:
    """The frames to show, and the speed that makes. Refuses a video that cannot be made."""
    if video.kind not in DEFAULT_SECONDS:
        raise BadInput(f"{video.path} should end in .gif or .mp4.")
    if video.path.exists():
        raise BadInput(f"{video.path} exists already. Give another name, or delete it.")
    if not 1 <= video.scale <= MAX_SCALE[video.kind]:
        raise BadInput(f"--scale should be from 1 to {MAX_SCALE[video.kind]} for {video.kind}.")
    if video.speed is not None and video.speed < 1:
        raise BadInput("--speed should be 1 or more.")
    last = run_frames if video.to_frame is None else min(video.to_frame, run_frames)
    if not 0 <= video.from_frame < last:
        raise BadInput(f"There is nothing from frame {video.from_frame} to {last} in a run of {run_frames}.")
    seconds = (last - video.from_frame) / FRAMES_PER_PICTURE / PICTURES_PER_SECOND
    speed = video.speed or math.ceil(seconds / DEFAULT_SECONDS[video.kind])
    if video.kind == ".gif" and seconds / speed > MAX_GIF_SECONDS:
        raise BadInput(
            f"That GIF would last {seconds / speed:.0f} seconds, and the limit is {MAX_GIF_SECONDS}. "
            "Raise --speed, give --from-frame and --to-frame, or write an MP4."
        )
    return range(video.from_frame + 1, last + 1, FRAMES_PER_PICTURE * speed), speed


def write_video(video: Video, pictures: Iterator[Image], captions: Iterator[Caption]) -> None:
    """Scales, captions and encodes the pictures. The file appears only when it is complete."""
    enlarged = (
        picture.resize((picture.width * video.scale, picture.height * video.scale), Resampling.NEAREST)
        for picture in pictures
    )
    if video.captions:
        enlarged = map(with_caption, enlarged, captions, repeat(video.scale))
    write = _write_gif if video.kind == ".gif" else _write_mp4
    try:
        with tempfile.TemporaryDirectory(dir=video.path.parent, prefix=".tallgrass-") as scratch:
            if (first := next(enlarged, None)) is None:
                raise BadInput("The run's inputs.csv ends before the first frame to show.")
            partial = Path(scratch, f"video{video.kind}").absolute()
            write(partial, first, enlarged)
            partial.replace(video.path)
    except OSError as error:
        raise BadInput(f"{video.path} cannot be written: {error.strerror or error}.") from None


def _write_gif(path: Path, first: Image, rest: Iterator[Image]) -> None:
    first.save(path, save_all=True, append_images=rest, duration=1000 // PICTURES_PER_SECOND, loop=0)


def _write_mp4(path: Path, first: Image, rest: Iterator[Image]) -> None:
    with closing(write_frames(str(path), first.size, fps=PICTURES_PER_SECOND, quality=7)) as encoder:
        encoder.send(None)
        for picture in chain([first], rest):
            encoder.send(picture.tobytes())

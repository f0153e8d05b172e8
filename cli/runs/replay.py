"""`tallgrass replay`: check that a run reproduces, and make a video of it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ...bridge.controls import game_time
from ...bridge.io.errors import BadInput
from ..options import Json, MovedCartridge, RunArgument
from ..terminal import print_json, print_rows, stdout_reserved


def replay(
    run: RunArgument,
    video: Annotated[Path | None, Option(metavar="FILE", help="Also write a new .gif or .mp4.")] = None,
    from_frame: Annotated[int | None, Option(metavar="N", help="Where the video starts.")] = None,
    to_frame: Annotated[int | None, Option(metavar="N", help="Where the video ends.")] = None,
    speed: Annotated[
        int | None,
        Option(
            metavar="N", help="Times the game's speed. By default, what fits 1 minute of GIF or 10 of MP4."
        ),
    ] = None,
    scale: Annotated[int | None, Option(metavar="N", help="Times 160x144 pixels; 2 by default.")] = None,
    no_captions: Annotated[
        bool, Option("--no-captions", help="Leave out the planner's thoughts under the screen.")
    ] = False,
    cartridge: MovedCartridge = None,
    as_json: Json = False,
) -> None:
    """Check that a run's buttons give the same memory on a fresh emulator."""
    from ...experiments.replay.verify import replay as check
    from ...experiments.replay.video import Video

    cuts = {"from_frame": from_frame, "to_frame": to_frame, "speed": speed, "scale": scale}
    given = {option: value for option, value in cuts.items() if value is not None}
    if given and not video:
        raise BadInput(f"--{next(iter(given)).replace('_', '-')} needs --video FILE.")
    if no_captions and not video:
        raise BadInput("--no-captions needs --video FILE.")
    with stdout_reserved():
        verdict = check(
            run, cartridge=cartridge, video=video and Video(video, captions=not no_captions, **given)
        )
    if as_json:
        print_json(asdict(verdict))
    else:
        print("The run reproduces." if verdict.reproduces else "The run DOES NOT end as its summary says.")
        rows = [("drift", verdict.drift)] if verdict.drift else []
        rows += [("game time", f"{game_time(verdict.frames)} ({verdict.frames:,} frames)")]
        rows.append(("memory", verdict.wram_sha256))
        if verdict.video_speed:
            rows.append(("video", f"{video}, at {verdict.video_speed} times the game's speed"))
        print_rows(rows)
    raise Exit(0 if verdict.reproduces else 1)

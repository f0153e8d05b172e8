"""`tallgrass play` and `tallgrass resume`, and the summary that closes them."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from ...bridge.controls import game_time
from ...bridge.io.signals import stop_on_signals
from ...experiments.run.records import Summary, planner_share
from ...experiments.settings import Settings
from ...planner.llm.config import REPLAY
from ..options import (
    Json,
    MovedCartridge,
    Out,
    Port,
    PublicUrl,
    RunArgument,
    ShowChoices,
    Speed,
    Watched,
    with_changes,
    with_settings,
)
from ..progress import ProgressDisplay
from ..terminal import print_json, print_rows, stdout_reserved
from .audit import headline
from .console import leave_open, open_live_run

FAILED_LINES = 10  # that are printed
HEADLINES = {
    "reached": "reached its goal",
    "budget": "spent its budget",
    "stuck": "is stuck",
    "lost": "is lost: the whole party is dead",
    "stopped": "was stopped",
    "failed": "failed",
}


@with_settings()
def play(
    settings: Settings,
    out: Out = None,
    as_json: Json = False,
    show_choices: ShowChoices = False,
    watch: Watched = False,
    port: Port = 0,
    public_url: PublicUrl = None,
    speed: Speed = "1",
) -> None:
    """Play one game, into a new folder under runs/ unless --out names one."""

    def start(**common: Any) -> Summary:
        from ...experiments.run import launch

        return launch.play(settings, out, **common)

    _run(start, None, as_json, show_choices, (watch, port, public_url, speed))


@with_changes(
    *("until", "max_frames", "window"),
    *("max_calls", "max_tokens", "planner_fallback", "planner_timeout", "reply_tokens"),
)
def resume(
    changes: dict[str, Any],
    run: RunArgument,
    cartridge: MovedCartridge = None,
    allow_changed_code: Annotated[
        bool, typer.Option("--allow-changed-code", help="Go on although your own modules have changed.")
    ] = False,
    as_json: Json = False,
    show_choices: ShowChoices = False,
    watch: Watched = False,
    port: Port = 0,
    public_url: PublicUrl = None,
    speed: Speed = "1",
) -> None:
    """Go on with a stopped or killed run, from its last checkpoint. An option replaces the run's own."""

    def start(**common: Any) -> Summary:
        from ...experiments.run import launch

        return launch.resume(
            run, cartridge=cartridge, allow_changed_code=allow_changed_code, **common, **changes
        )

    _run(start, run, as_json, show_choices, (watch, port, public_url, speed))


def _run(
    start: Callable[..., Summary],
    folder: Path | None,
    as_json: bool,
    show_choices: bool,
    console: tuple[bool, int, str | None, str],
) -> None:
    """Plays with progress and any console, prints the summary, and exits."""
    with ExitStack() as held:
        with (
            stop_on_signals() as stop,
            stdout_reserved(),
            ProgressDisplay(show_choices=show_choices) as display,
        ):
            live_run = held.enter_context(open_live_run(*console))
            summary = start(stop=stop, on_progress=display.update, viewer=live_run)
        folder = folder or display.folder
        assert folder is not None
        if as_json:
            print_json({**summary.model_dump(), "folder": str(folder)})
        else:
            print_summary(summary, folder)
        leave_open(live_run, stop)
    raise typer.Exit(0 if summary.outcome == "reached" else 1)


def print_summary(summary: Summary, folder: Path, resume: str = "tallgrass resume") -> None:
    ending = "has no commands left" if summary.out_of_commands else HEADLINES[summary.outcome]
    print(f"{summary.game}: the run {ending}.")
    print_rows(_rows(summary, folder, f"{resume} {shlex.quote(str(folder))}"))


def _rows(summary: Summary, folder: Path, resume_command: str) -> Iterator[tuple[str, str]]:
    from ...experiments.run.folder import RunFolder

    settings = RunFolder(folder).read_manifest().settings
    if summary.error:
        yield "cause", summary.error
    yield from (("failed", line) for line in summary.failed_lines[:FAILED_LINES])
    if (more := len(summary.failed_lines) - FAILED_LINES) > 0:
        yield "failed", f"{more:,} more, in {folder / 'summary.json'}"
    yield "game time", f"{game_time(summary.frames)} ({summary.frames:,} frames)"
    if summary.frames and summary.frames_by_activity:
        yield "spent on", _shares(summary.frames_by_activity)
        yield "by subgoal", _shares(summary.frames_by_subgoal)
    yield "wall time", f"{summary.wall_seconds:,.1f} s, of which {summary.setup_seconds:.1f} s to start"
    won = ", ".join(f"{name} {game_time(frame)}" for name, frame in summary.milestones.items())
    yield "milestones", won or "none"
    if tally := summary.nuzlocke:
        yield "nuzlocke", headline(tally)
        yield "overruled", _tally(summary.overruled)
    yield "played by", f"planner {settings.planner}, executor {settings.executor}, battle {settings.battle}"
    yield "decisions", _tally(summary.decisions) + _planners_share(summary)
    if summary.interface:
        yield "interface", summary.interface
    if summary.model_calls or summary.planner_wait_frames:
        dropped = f", {summary.dropped_calls:,} of them dropped by a resume" if summary.dropped_calls else ""
        waited = f"waited {summary.planner_wait_frames:,} frames"
        yield "planner", f"{summary.model_calls:,} model calls{dropped}; {waited}"
    if summary.model_calls:
        mean = summary.model_seconds / summary.model_calls
        known = {part: count for part, count in summary.model_tokens.items() if count is not None}
        cost = "unknown" if summary.model_cost is None else f"${summary.model_cost:,.4f}"
        yield "model", f"{mean:.2f} s a call; tokens: {_tally(known) if known else 'unknown'}; cost: {cost}"
    if summary.tool_calls:
        yield "tool calls", _tally(summary.tool_calls)
    if summary.commands:
        yield "commands", _tally(summary.commands)
    if summary.attacks:
        yield "attacks", _tally(summary.attacks)
    if summary.lookups:
        yield "look-ups", _tally(summary.lookups)
    if summary.rungs:
        yield "ladder", _tally(summary.rungs)
    share = "" if summary.policy_share is None else f"; the policy's share is {summary.policy_share:.1%}"
    yield "steps", _tally(summary.steps) + share
    if summary.presses:
        yield "presses", _tally(summary.presses)
    if summary.skill_endings:
        yield "skills", _tally(sum(map(Counter, summary.skill_endings.values()), Counter[str]()))
    if summary.on_time_share is not None:
        yield "on time", f"{summary.on_time_share:.2%} of frames"
    if summary.interventions:
        yield "ASSISTED" if summary.assisted else "operator", _tally(summary.interventions)
    yield "folder", str(folder)
    if summary.outcome == "failed":
        yield "traceback", f"in the last line of {folder / 'events.jsonl'}"
    if summary.stopped_by == "reply" and settings.planner.startswith(REPLAY):
        yield (
            "to go on",
            f"play again with that run's own options, or {resume_command} --planner-fallback explorer",
        )
    elif summary.stopped_by == "reply":
        yield (
            "to go on",
            f"{resume_command}; --reply-tokens N allows longer replies, and with --planner-fallback explorer "
            "the explorer decides in the model's place",
        )
    elif summary.out_of_commands:
        yield "to go on", f"add commands to the file, and then {resume_command}"
    elif summary.outcome in ("stopped", "failed"):
        yield "to go on", resume_command
    elif summary.outcome == "budget" and not summary.error:
        yield "to go on", f"{resume_command} --max-frames {2 * summary.frames}"
    elif summary.outcome == "budget":
        yield "to go on", f"{resume_command}, with a higher --max-calls or --max-tokens"


def _planners_share(summary: Summary) -> str:
    share = planner_share(summary.decisions)
    return "" if share is None else f"; the planner made {share:.1%} of those with a choice"


def _shares(parts: Mapping[str, int]) -> str:
    """The parts of at least half a percent, largest first."""
    total = sum(parts.values())
    ranked = sorted(parts.items(), key=lambda part: -part[1])
    return ", ".join(f"{name} {frames / total:.0%}" for name, frames in ranked if frames > total / 200)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count) or "none"

"""Starting a run, and going on with one."""

import re
import secrets
import shlex
import threading
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...envs.emulator.start_states import MAX_STATE_BYTES
from ...games.cartridge import Cartridge, load_cartridge, read_limited
from ...planner.llm.config import REPLAY
from ...planner.tools.client_planner import MCP
from ..models import model_configs
from ..replay.starts import on_its_cartridge, read_start
from ..settings import Settings
from .client_link import ClientLink, ending_words
from .folder import RunFolder
from .playthrough import Playthrough, Progress
from .provenance import (
    describe_run,
    find_cartridge,
    require_same_emulator,
    require_same_models,
    with_current_code,
    with_current_policies,
)
from .records import Summary
from .viewer import Viewer

RUNS = Path("runs")
START_WAITS, START_WAIT_STRIDE = 251, 97  # frames; coprime, so that 251 seeds in a row all differ


def play(
    settings: Settings,
    out: Path | None = None,
    *,
    stop: threading.Event | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    viewer: Viewer | None = None,
    client: ClientLink | None = None,
    check_models: bool = True,
) -> Summary:
    """Plays into the folder `out`, or a new one under runs/. Bad input is refused before any write.

    With `check_models`, so is a model that fails one call of the kind that the run will make. To settle
    `interface="auto"`, that call is made in any case.
    """
    began = time.perf_counter()
    if settings.planner == MCP and client is None:
        raise BadInput("An MCP client plays through `tallgrass mcp`.")
    settings = on_its_cartridge(settings)
    cartridge = load_cartridge(settings.cartridge, settings.seed, settings.symbols)
    require_goal(settings, cartridge)
    folder = RunFolder(Path(out) if out else RUNS / run_name(settings, cartridge))
    folder.require_unused()
    start_state = settings.state and read_start(settings.state, cartridge, settings.until)
    manifest = describe_run(settings, cartridge).model_copy(
        update={"start_wait_frames": _start_wait(settings)}
    )
    playthrough = Playthrough(
        manifest,
        cartridge,
        folder,
        start_state=start_state,
        saved=None,
        began=began,
        stop=stop or threading.Event(),
        on_progress=on_progress,
        viewer=viewer,
        client=client,
    )
    manifest = manifest.model_copy(update={"interface": playthrough.settle_interface(check_models)})
    with playthrough.open_window(settings.window), folder.locked():
        folder.require_unused()  # another process may have finished here in the meantime
        folder.write(folder.manifest, manifest)
        write_starting_files(folder, cartridge, start_state)
        return playthrough.run()


def resume(
    run: Path,
    *,
    cartridge: Path | None = None,
    until: str | None = None,
    max_frames: int | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    planner_fallback: str | None = None,
    planner_timeout: float | None = None,
    reply_tokens: int | None = None,
    allow_changed_code: bool = False,
    window: bool = False,
    stop: threading.Event | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    viewer: Viewer | None = None,
    client: ClientLink | None = None,
    check_models: bool = True,
) -> Summary:
    """Goes on from the last checkpoint. A run with nothing left to do is not changed."""
    began = time.perf_counter()
    folder = RunFolder(Path(run))
    if folder.read_manifest().recording:  # and no lock is made in a folder that is no run
        raise BadInput(f"The agent did not play {run}. To play on in a window: tallgrass record --resume RUN")
    if (folder.read_manifest().settings.planner == MCP) != (client is not None):
        who, command = ("No", "resume") if client else ("An", "mcp --out")
        raise BadInput(
            f"{who} MCP client played {run}. To go on: tallgrass {command} {shlex.quote(str(run))}"
        )
    with folder.locked():
        manifest, summary = folder.read_manifest(), folder.read_summary()
        changes = {"cartridge": cartridge, "until": until, "max_frames": max_frames}
        changes |= {"max_calls": max_calls, "max_tokens": max_tokens, "reply_tokens": reply_tokens}
        changes |= {"planner_fallback": planner_fallback, "planner_timeout": planner_timeout}
        given = {option: value for option, value in changes.items() if value is not None}
        settings = Settings.parse(**manifest.settings.model_dump() | given)
        if summary and _is_over(summary, settings):
            if client:
                client.end(ending_words(summary))
                client.begin(ending_words(summary))
            return summary
        require_same_emulator(manifest)
        require_same_models(manifest, settings)
        loaded = find_cartridge(folder, manifest, cartridge and settings.cartridge)
        require_goal(settings, loaded)
        saved = folder.read_checkpoint()
        if saved:
            folder.require_logs(saved[0])
            if saved[0].frame > settings.max_frames:
                raise BadInput(f"--max-frames counts from the run's start, and it is at {saved[0].frame}.")
        # A failed run can often go on only once a bug in the user's code is fixed.
        may_change = allow_changed_code or (summary is not None and summary.outcome == "failed")
        frame = saved[0].frame if saved else 0
        manifest = with_current_policies(with_current_code(manifest, frame, may_change), frame)
        start_state = _start_state(folder, settings, loaded)
        stops = Counter(manifest.model_stops)
        stops.update([summary.stopped_by] if summary and summary.stopped_by else [])
        manifest = manifest.model_copy(
            update={
                "settings": settings,
                "models": model_configs(settings),
                "model_stops": dict(stops),
                "interface": manifest.interface
                or "menu",  # older runs have none, and their models had the menu
            }
        )
        playthrough = Playthrough(
            manifest,
            loaded,
            folder,
            start_state=start_state,
            saved=saved,
            began=began,
            stop=stop or threading.Event(),
            on_progress=on_progress,
            viewer=viewer,
            client=client,
        )
        manifest = manifest.model_copy(update={"interface": playthrough.settle_interface(check_models)})
        with playthrough.open_window(window):
            folder.summary.unlink(missing_ok=True)
            folder.write(folder.manifest, manifest)
            write_starting_files(folder, loaded, start_state)
            return playthrough.run()


def _start_wait(settings: Settings) -> int:
    """The frames to idle at the start, so that the seed changes a saved game's random numbers.

    From power-on, the wait on the title screen does that.
    """
    if settings.state is None:
        return 0
    if settings.planner.startswith(REPLAY):
        recorded = RunFolder(Path(settings.planner.removeprefix(REPLAY)))
        if recorded.manifest.exists():
            return recorded.read_manifest().start_wait_frames
    return settings.seed * START_WAIT_STRIDE % START_WAITS


def _is_over(summary: Summary, settings: Settings) -> bool:
    if summary.outcome == "budget":
        return summary.frames == settings.max_frames and settings.until not in summary.milestones
    return summary.outcome in ("stuck", "lost") or (
        summary.outcome == "reached" and settings.until in summary.milestones
    )


def require_goal(settings: Settings, cartridge: Cartridge) -> None:
    """Raises BadInput if the game lacks the milestone `settings.until`."""
    adapter = cartridge.adapter
    if settings.until not in adapter.milestones:
        goals = ", ".join(adapter.milestones)
        raise BadInput(f"{adapter.name} has no {settings.until}. --until can be one of {goals}.")


def _start_state(folder: RunFolder, settings: Settings, cartridge: Cartridge) -> bytes | None:
    if folder.start_state.exists():
        return read_limited(folder.start_state, "state", MAX_STATE_BYTES)
    return settings.state and read_start(settings.state, cartridge, settings.until)


def write_starting_files(folder: RunFolder, cartridge: Cartridge, start_state: bytes | None) -> None:
    """Copies the start state, symbols and bundled cartridge into the run's folder.

    They come after run.json, from which a resumed run can make them again.
    """
    if start_state:
        folder.write(folder.start_state, start_state)
    if cartridge.symbols:
        folder.write(folder.symbols, cartridge.symbols)
    if cartridge.adapter.bundled:
        folder.write(folder.cartridge, cartridge.image)


def run_name(settings: Settings, cartridge: Cartridge) -> str:
    """A new folder name, from the time, the game and the seed."""
    plain = unicodedata.normalize("NFKD", cartridge.adapter.name).encode("ascii", "ignore").decode()
    game = "-".join(re.findall("[a-z0-9]+", plain.lower()))
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{game}-seed{settings.seed}-{secrets.token_hex(2)}"

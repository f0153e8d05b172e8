"""`tallgrass mcp`: a run whose planner is an MCP client."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from ...bridge.io.errors import BadInput
from ...bridge.io.home import without_home
from ...bridge.io.signals import stop_on_signals
from ...experiments.settings import Settings
from ...planner.tools.client_planner import MCP
from ..options import CONSOLE, PublicUrl, Speed, Watched, with_changes
from ..terminal import stdout_reserved
from .console import leave_open, open_live_run
from .play import print_summary

_CHANGEABLE = ("cartridge", "until", "max_frames", "window")


@with_changes(*(name for name in Settings.model_fields if name != "planner"))
def mcp(
    given: dict[str, Any],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run's folder. If it holds an MCP run, that run goes on."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help="Serve HTTP on this loopback port, not stdio; 0 takes a free one."),
    ] = None,
    watch: Watched = False,
    console_port: Annotated[
        int, typer.Option(metavar="N", help="The console's port on loopback.", rich_help_panel=CONSOLE)
    ] = 0,
    public_url: PublicUrl = None,
    speed: Speed = "1",
) -> None:
    """Serve a game to an MCP client, which plays it with commands. The game waits between calls."""
    settings = Settings.parse(**given, planner=MCP)
    out = out and out.expanduser()  # a client's settings file has no shell
    with ExitStack() as held:
        with stop_on_signals() as stop, stdout_reserved():
            from ...console.mcp_server import HttpServer, StdioServer
            from ...experiments.run import launch
            from ...experiments.run.folder import RunFolder
            from ...experiments.run.playthrough import Progress

            server, folders = StdioServer(stop) if port is None else HttpServer(port), [out]

            def note_progress(progress: Progress) -> None:
                folders[0], server.link.activity = progress.folder, progress.subgoal

            live_run = held.enter_context(open_live_run(watch, console_port, public_url, speed))
            common: dict[str, Any] = {
                "stop": stop,
                "on_progress": note_progress,
                "viewer": live_run,
                "client": server.link,
            }
            if out and RunFolder(out).manifest.exists():
                changes = _changes(settings, RunFolder(out).read_manifest().settings, given, out)
                summary = launch.resume(out, **changes, **common)
            else:
                summary = launch.play(settings, out, **common)
            assert folders[0] is not None
            print_summary(summary, folders[0], resume="tallgrass mcp --out")
            server.close()
        if port is not None:  # on stdio, the client has gone by now, and waits for the process to end
            leave_open(live_run, stop)
    raise typer.Exit(0 if summary.outcome == "reached" else 1)


def _changes(wanted: Settings, stored: Settings, given: dict[str, Any], run: Path) -> dict[str, Any]:
    """Clients start a server with the same line each time, so an option may be given again, unchanged."""
    for name in given.keys() - _CHANGEABLE:
        if without_home(getattr(wanted, name)) != without_home(getattr(stored, name)):
            flag = f"--{name.replace('_', '-')}"
            raise BadInput(
                f"{run} holds a run with {flag} {getattr(stored, name)}. Give that, or another --out."
            )
    return {name: getattr(wanted, name) for name in given.keys() & _CHANGEABLE}

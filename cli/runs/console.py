"""`tallgrass console`, and the links that it and `play --watch` print."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...bridge.io.errors import BadInput
from ...bridge.io.signals import StopRequest, stop_on_signals
from ..options import MovedCartridge, Port, PublicUrl
from ..terminal import stdout_reserved

if TYPE_CHECKING:
    from ...console.access import Links
    from ...console.live_run import LiveRun


def console(
    runs: Annotated[Path, Argument(metavar="RUNS", help="A folder of runs, or one run.")] = Path("runs"),
    port: Port = 0,
    public_url: PublicUrl = None,
    cartridge: MovedCartridge = None,
    frame: Annotated[int | None, Option(metavar="N", min=0, help="Link to this frame of the run.")] = None,
    event: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Link to the moment of this line of events.jsonl, from 0."),
    ] = None,
) -> None:
    """Look at runs in a browser, whether they are going or finished. Ctrl-C ends it."""
    from ...console.routes import make_app
    from ...console.run_index import RunIndex
    from ...console.server import listen, make_server

    index = RunIndex(runs, cartridge)
    if frame is not None and event is not None:
        raise BadInput("Give --frame or --event, and not both: an event has its own frame.")
    address = "" if frame is None and event is None else index.address(frame, event)
    listener, links = listen(port, public_url)
    server = make_server(make_app(index, links))
    # uvicorn raises the signal again once it has shut down.
    with listener, stop_on_signals():
        print(describe_links(links, address), flush=True)
        with stdout_reserved():
            server.run([listener])


def open_live_run(
    watch: bool, port: int, public_url: str | None, speed: str
) -> "AbstractContextManager[LiveRun | None]":
    """The console of a run that is about to be played, if one is wanted."""
    if not watch:
        if port or public_url is not None or speed != "1":
            raise BadInput("--port, --public-url and --speed need --watch.")
        return nullcontext()
    from ...console.live_run import LiveRun
    from ...console.orders import MAX_SPEED, MIN_SPEED, Speed

    try:
        times = Speed.model_validate({"times": None if speed == "max" else speed}).times
    except ValueError:
        raise BadInput(f"--speed cannot be {speed!r}: give max, or {MIN_SPEED} to {MAX_SPEED}.") from None
    return LiveRun(_announce, port, public_url, times)


def _announce(links: "Links") -> None:
    print(describe_links(links), file=sys.stderr, flush=True)


def leave_open(live_run: "LiveRun | None", stop: StopRequest) -> None:
    """Keeps an ended run's console for its open pages, unless the system ended the run."""
    if live_run is None or not stop.by_keyboard:
        return
    sys.stdout.flush()
    words = "The console stays open until its last page is closed. Ctrl-C ends it now."
    with stop_on_signals() as leave:
        live_run.stay_open(leave, lambda: print(words, file=sys.stderr, flush=True))


def describe_links(links: "Links", address: str = "") -> str:
    return f"Control link:   {links.control}{address}\nRead-only link: {links.view}{address}"

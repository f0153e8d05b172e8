"""The page and its read-only API. Orders travel only on the live socket."""

import json
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, WebSocket
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi.telemetry import TelemetryConfig
from starlette.types import ASGIApp

from ..bridge.io.errors import BadInput
from ..planner.commands.grammar import MAX_COMMAND
from ..planner.memory import graph
from .access import AccessGate, Links
from .commands import complete_command
from .live import Broadcast
from .moments import describe_moment, lines_until
from .past.causes import failures_by_cause
from .past.decisions import calls_behind, find_decision
from .past.event_lines import Topic
from .past.knowledge import edges_of
from .run_index import RunIndex
from .scenes import describe_area

STATIC = Path(__file__).parent / "static"
MOST_EDGES = 300
MOST_SEEKS = 3  # at once, for each link; more are refused
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False}  # paths hold secrets
Text = Annotated[str, Query(max_length=200)]
TypedCommand = Annotated[str, Query(max_length=MAX_COMMAND)]
Count = Annotated[int | None, Query(ge=0)]
Frame = Annotated[int, Query(ge=0)]


class Json(JSONResponse):
    """A JSON response in ASCII, since a model can write half of a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def make_app(index: RunIndex, links: Links, broadcast: Broadcast | None = None) -> ASGIApp:
    """The console's ASGI app. With a broadcast, the index holds just the run that is being watched."""
    app = FastAPI(openapi_url=None, default_response_class=Json, telemetry=NO_TELEMETRY)
    app.mount("/static", StaticFiles(directory=STATIC))
    seeks = {role: threading.Semaphore(MOST_SEEKS) for role in ("operator", "viewer")}

    @app.exception_handler(BadInput)
    @app.exception_handler(OSError)
    def refuse(request: Request, error: Exception) -> Json:
        """A message may name the user's files, which are no business of a viewer's."""
        told = str(error) if _is_private(request) else "That part of the run cannot be shown."
        return Json({"detail": told}, 409)

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/runs")
    def runs(request: Request) -> Json:
        cards = index.cards(_is_private(request))
        return Json({"role": request.state.role, "watched": broadcast is not None, "runs": cards})

    @app.get("/api/runs/{run}")
    def overview(request: Request, run: str) -> Json:
        with index.open(run).history() as history:
            timeline = {"marks": list(map(asdict, history.marks)), "spells": list(history.spells)}
            counts = {"events": len(history), **history.usage(len(history))._asdict()}
        return Json(index.card(run, _is_private(request)) | timeline | counts)

    @app.get("/api/runs/{run}/causes")
    def causes(run: str) -> Json:
        with index.open(run).history() as history:
            return Json(failures_by_cause(history))

    @app.get("/api/runs/{run}/events")
    def events(
        run: str,
        until: Count = None,
        event: Count = None,
        before: Count = None,
        topic: Annotated[tuple[Topic, ...], Query()] = (),
        text: Text = "",
    ) -> Json:
        with index.open(run).history() as history:
            end = len(history) if until is None else lines_until(history, until, event)
            return Json(asdict(history.page(end if before is None else min(end, before), topic, text)))

    @app.get("/api/runs/{run}/events/{number}")
    def event(request: Request, run: str, number: int) -> Json:
        with index.open(run).history() as history:
            whole = history.event(number)
        if not _is_private(request):
            whole.pop("traceback", None)
        return Json(whole)

    @app.get("/api/runs/{run}/decision")
    def decision(run: str, frame: Frame, event: Count = None) -> Json:
        with index.open(run).history() as history:
            found = find_decision(history, lines_until(history, frame, event))
            subgoal = history.event(found.subgoal) if found.subgoal >= 0 else None
            return Json({"decision": found.made, "subgoal": subgoal, "calls": calls_behind(history, found)})

    @app.get("/api/runs/{run}/moment")
    def moment(request: Request, run: str, frame: Frame, event: Count = None) -> Json:
        if not seeks[request.state.role].acquire(blocking=False):
            raise HTTPException(429, "Too many moments are being asked for at once.")
        try:
            # A watched run has written its presses up to its last status.
            written = max(
                index.card(run).get("frames", 0), broadcast.status.get("frame", 0) if broadcast else 0
            )
            return Json(describe_moment(index.open(run), frame, event, written, _is_private(request)))
        finally:
            seeks[request.state.role].release()

    @app.get("/api/runs/{run}/map")
    def area_map(run: str, area: Text) -> Json:
        if (found := index.open(run).loaded().game.atlas.areas.get(area)) is None:
            raise HTTPException(404, "There is no such area.")
        return Json(describe_area(found))

    @app.get("/api/runs/{run}/graph")
    def knowledge(run: str, about: Text = "", source: graph.Source | None = None) -> dict[str, Any]:
        edges, frame = edges_of(index.open(run))
        edges = graph.matching(edges, about, source)
        newest = [edge._asdict() for edge in reversed(edges[-MOST_EDGES:])]
        return {"edges": newest, "total": len(edges), "frame": frame}

    @app.get("/api/runs/{run}/commands")
    def commands(request: Request, run: str, text: TypedCommand = "") -> list[str]:
        if not _is_private(request):
            raise HTTPException(403, "This link is read-only.")
        if broadcast is None or not (scene := broadcast.status.get("scene")):
            return []
        return complete_command(text, index.open(run).loaded().game, scene)

    @app.websocket("/live")
    async def live(socket: WebSocket) -> None:
        await (broadcast.serve(socket, socket.state.role) if broadcast else socket.close())

    return AccessGate(app, links)


def _is_private(request: Request) -> bool:
    return request.state.role == "operator"

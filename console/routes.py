"""The page and its read-only API. Orders travel only on the live socket."""

import base64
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
from .event_lines import Topic
from .knowledge import edges_of
from .live import Broadcast, png
from .run_index import RunIndex
from .scenes import describe_area, describe_scene

STATIC = Path(__file__).parent / "static"
MOST_CALLS = 8  # shown for one subgoal
MOST_EDGES = 300
MOST_SEEKS = 3  # at once, for each link; more are refused
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False}  # paths hold secrets
Text = Annotated[str, Query(max_length=200)]
TypedCommand = Annotated[str, Query(max_length=MAX_COMMAND)]
Count = Annotated[int | None, Query(ge=0)]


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
        told = str(error) if request.state.role == "operator" else "That part of the run cannot be shown."
        return Json({"detail": told}, 409)

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/runs")
    def runs(request: Request) -> dict[str, Any]:
        return {"role": request.state.role, "watched": broadcast is not None, "runs": index.cards()}

    @app.get("/api/runs/{run}")
    def overview(run: str) -> dict[str, Any]:
        with index.open(run).history() as history:
            timeline = {"marks": list(map(asdict, history.marks)), "spells": list(history.spells)}
            counts = {"events": len(history), "calls": history.calls, "tokens": history.tokens}
        return index.card(run) | timeline | counts

    @app.get("/api/runs/{run}/events")
    def events(
        run: str,
        until: Count = None,
        before: Count = None,
        topic: Annotated[tuple[Topic, ...], Query()] = (),
        text: Text = "",
    ) -> dict[str, Any]:
        with index.open(run).history() as history:
            return asdict(history.page(until, before, topic, text))

    @app.get("/api/runs/{run}/events/{number}")
    def event(request: Request, run: str, number: int) -> Json:
        with index.open(run).history() as history:
            whole = history.event(number)
        if request.state.role != "operator":
            whole.pop("traceback", None)
        return Json(whole)

    @app.get("/api/runs/{run}/decision")
    def decision(run: str, frame: Annotated[int, Query(ge=0)]) -> Json:
        with index.open(run).history() as history:
            chosen, calls = history.decision_at(frame)
            subgoal = None if chosen is None else history.event(chosen)
            whole = [history.event(number) for number in calls[-MOST_CALLS:]]
            return Json(
                {"subgoal": subgoal, "calls": whole, "planner": {"intention": history.intention_at(frame)}}
            )

    @app.get("/api/runs/{run}/moment")
    def moment(request: Request, run: str, frame: Annotated[int, Query(ge=0)]) -> dict[str, Any]:
        if not seeks[request.state.role].acquire(blocking=False):
            raise HTTPException(429, "Too many moments are being asked for at once.")
        try:
            with index.open(run).seeker() as seeker:
                found = seeker.moment(min(frame, index.card(run)["frames"]))
        finally:
            seeks[request.state.role].release()
        return {
            "frame": found.frame,
            "screen": base64.b64encode(png(found.screen)).decode(),
            "scene": describe_scene(found.snapshot, seeker.game.atlas),
            "goals": seeker.goals,
        }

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
        if request.state.role != "operator":
            raise HTTPException(403, "This link is read-only.")
        if broadcast is None or not (scene := broadcast.status.get("scene")):
            return []
        return complete_command(text, index.open(run).loaded().game, scene)

    @app.websocket("/live")
    async def live(socket: WebSocket) -> None:
        await (broadcast.serve(socket, socket.state.role) if broadcast else socket.close())

    return AccessGate(app, links)

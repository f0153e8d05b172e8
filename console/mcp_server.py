"""The MCP server, on stdio or on loopback. It runs on its own thread, and passes each call to the game's."""

import asyncio
import io
import os
import re
import secrets
import socket
import sys
import threading
from importlib.metadata import version
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..bridge.io.errors import BadInput
from ..experiments.run.client_link import ClientLink
from ..planner.tools.toolbox import CLIENT_TOOLS
from .access import LOOPBACK
from .server import listen, make_server

SECRET_VARIABLE = "TALLGRASS_MCP_SECRET"
PROGRESS_SECONDS = 5.0


def make_mcp_server(link: ClientLink, instructions: str) -> Server[Any]:
    def description(tool: Any) -> str:
        # Some clients never show a server's instructions to the model.
        return f"{tool.description()}\n\n{instructions}" if tool.name == "act" else tool.description()

    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool.name, description=description(tool), input_schema=tool.parameters())
                for tool in CLIENT_TOOLS
            ]
        )

    async def call_tool(context: Any, parameters: types.CallToolRequestParams) -> types.CallToolResult:
        pending, waits = asyncio.wrap_future(link.call(parameters.name, parameters.arguments)), 0
        try:
            while not (await asyncio.wait([pending], timeout=PROGRESS_SECONDS))[0]:
                await context.session.report_progress(waits := waits + 1, message=link.activity)
        finally:
            pending.cancel()  # a plan that has begun goes on, and `observe` has its report
        text, is_error = pending.result()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    aim = instructions.partition("\n")[0]
    summary = f"{aim} Call `observe` first. The description of `act` has the commands."
    return Server(
        "tallgrass",
        version=version("tallgrass"),
        instructions=summary,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


class StdioServer:
    """Serves one client on stdin and stdout. `stop` is set when the client goes."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop, self.link = stop, ClientLink(self._start)

    def _start(self, instructions: str) -> None:
        serve = self._serve(make_mcp_server(self.link, instructions))
        threading.Thread(target=asyncio.run, args=(serve,), name="mcp", daemon=True).start()

    async def _serve(self, server: Server[Any]) -> None:
        assert sys.__stdout__ is not None  # `sys.stdout` leads to stderr, since PyBoy logs to it
        wire = io.TextIOWrapper(os.fdopen(os.dup(sys.__stdout__.fileno()), "wb"), "utf-8", newline="\n")
        try:
            async with stdio_server(stdout=anyio.wrap_file(wire)) as streams:
                await server.run(*streams, server.create_initialization_options())
        except* BrokenPipeError:
            pass  # the client went before its answer
        finally:
            self._stop.set()

    def close(self) -> None:
        """The client owns the process, so it is served until it goes."""
        self._stop.wait()


class HttpServer:
    """Serves Streamable HTTP on loopback, under a secret path. Clients may come and go."""

    def __init__(self, port: int) -> None:
        self._secret = os.environ.get(SECRET_VARIABLE) or secrets.token_urlsafe(18)
        if not re.fullmatch(r"[A-Za-z0-9_-]{16,200}", self._secret):
            raise BadInput(f"{SECRET_VARIABLE} must be 16 to 200 letters, digits, dashes or underscores.")
        self._listener: socket.socket = listen(port, None)[0]
        self._port = self._listener.getsockname()[1]
        self.link = ClientLink(self._start)

    def _start(self, instructions: str) -> None:
        hosts = [f"{name}:{self._port}" for name in (LOOPBACK, "localhost")]
        app = make_mcp_server(self.link, instructions).streamable_http_app(
            streamable_http_path=f"/{self._secret}/mcp",
            stateless_http=True,
            transport_security=TransportSecuritySettings(
                allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
            ),
        )
        self._server = make_server(_behind_secret(app, self._secret), lifespan="on")
        self._thread = threading.Thread(
            target=self._server.run, args=([self._listener],), name="mcp", daemon=True
        )
        self._thread.start()
        print(f"MCP address: http://{hosts[0]}/{self._secret}/mcp", file=sys.stderr, flush=True)

    def close(self) -> None:
        """Answers that are on their way are still sent."""
        self._server.should_exit = True
        self._thread.join()


def _behind_secret(app: ASGIApp, secret: str) -> ASGIApp:
    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        given = scope.get("path", "").removeprefix("/").partition("/")[0]
        if scope["type"] == "lifespan" or secrets.compare_digest(
            given.encode(errors="replace"), secret.encode()
        ):
            await app(scope, receive, send)
        elif scope["type"] == "http":
            await JSONResponse({"detail": "Use the address that Tallgrass printed."}, 403)(
                scope, receive, send
            )

    return gate

"""Listening on loopback, and serving there."""

import os
import socket
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from ..bridge.io.errors import BadInput
from .access import LOOPBACK, Links, public_origin

MOST_CONNECTIONS = 512
MAX_MESSAGE_BYTES = 4096  # on the live socket


def listen(port: int, public_url: str | None) -> tuple[socket.socket, Links]:
    """Binds the port, or a free one for 0. A browser that comes before the server is up just waits."""
    origin = None if public_url is None else public_origin(public_url)
    if not 0 <= port < 1 << 16:
        raise BadInput(f"--port cannot be {port}: it should be from 0 to 65535.")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise BadInput(f"Port {port} cannot be used: {reason}. Give another --port, or 0 for any.") from None
    return listener, Links(listener.getsockname()[1], origin)


def make_server(app: ASGIApp, lifespan: Literal["on", "off"] = "off") -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        lifespan=lifespan,
        log_config=None,
        log_level="error",
        access_log=False,  # every path holds a secret
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)

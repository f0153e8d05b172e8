"""The live socket. Each viewer gets only the newest screen and status, so a slow one holds up nobody."""

import asyncio
import io
import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from PIL.Image import Image, Palette
from pydantic import TypeAdapter, ValidationError

from .access import RateLimit, Role
from .orders import BAD_COMMAND, Hold, ModeOrder, Order

KEYS_PER_SECOND, ORDERS_PER_SECOND = 40, 10  # on one socket, with as many again in a burst
MOST_SOCKETS: dict[Role, int] = {"operator": 8, "viewer": 100}
SEND_SECONDS = 20  # a viewer who takes nothing for this long is dropped
REFUSED, TRY_LATER = 1008, 1013  # close codes

_ORDER: TypeAdapter[Order] = TypeAdapter(Order)


def png(screen: Image) -> bytes:
    data = io.BytesIO()
    screen.convert("P", palette=Palette.ADAPTIVE).save(data, "PNG", compress_level=1)
    return data.getvalue()


class Broadcast:
    """Sends a live run's screen and status to its sockets, and passes on an operator's orders.

    Only the server's event loop may call it.
    """

    def __init__(self, send_order: Callable[[Order], None]) -> None:
        self._send_order = send_order
        self._latest: dict[str, str | bytes] = {}
        self._news: set[asyncio.Event] = set()
        self._sockets: Counter[Role] = Counter()
        self._driver: WebSocket | None = None  # who took the controls
        self.status: dict[str, Any] = {}

    @property
    def pages(self) -> int:
        return self._sockets.total()

    def show_screen(self, picture: bytes) -> None:
        self._post("screen", picture)

    def show_status(self, status: dict[str, Any]) -> None:
        self.status = status
        self._post("status", json.dumps({"type": "status", "viewers": self.pages, **status}))

    def _post(self, channel: str, message: str | bytes) -> None:
        self._latest[channel] = message
        for news in self._news:
            news.set()

    async def serve(self, socket: WebSocket, role: Role) -> None:
        if self._sockets[role] >= MOST_SOCKETS[role]:
            await socket.close(TRY_LATER)
            return
        self._sockets[role] += 1
        tasks = []
        try:
            await socket.accept()
            tasks = [asyncio.create_task(self._feed(socket)), asyncio.create_task(self._listen(socket, role))]
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # Starlette and uvicorn raise RuntimeError for a send that crosses a close.
            with suppress(WebSocketDisconnect, TimeoutError, RuntimeError):
                await asyncio.gather(*ended)
        finally:
            for task in tasks:
                task.cancel()
            self._sockets[role] -= 1
            if self._driver is socket:
                self._driver = None
                self._send_order(ModeOrder(order="hand_back"))

    async def _feed(self, socket: WebSocket) -> None:
        news, sent = asyncio.Event(), {}
        self._news.add(news)
        try:
            while True:
                news.clear()
                for channel in list(self._latest):
                    if (message := self._latest[channel]) is not sent.get(channel):
                        sent[channel] = message
                        kind = "bytes" if isinstance(message, bytes) else "text"
                        async with asyncio.timeout(SEND_SECONDS):
                            await socket.send({"type": "websocket.send", kind: message})
                await news.wait()
        finally:
            self._news.discard(news)

    async def _listen(self, socket: WebSocket, role: Role) -> None:
        keys, orders = RateLimit(KEYS_PER_SECOND), RateLimit(ORDERS_PER_SECOND)
        while (message := await socket.receive())["type"] == "websocket.receive":
            if role != "operator":
                return await socket.close(REFUSED, "This link is read-only.")
            try:
                order = _ORDER.validate_json(message.get("text") or "")
            except ValidationError as error:
                order, first = None, error.errors()[0]
                where = ".".join(map(str, first["loc"])) or "order"
                reason = first["msg"] if first["type"] == BAD_COMMAND else f"{where}: {first['msg']}"
                kind = where.partition(".")[0]  # pydantic puts the order's tag first
                await socket.send_json({"type": "refused", "reason": reason, "order": kind})
            if not (keys if isinstance(order, Hold) else orders).spend():
                return await socket.close(REFUSED, "Too many messages.")
            if order is not None:
                if order.order in ("take_controls", "hand_back"):
                    self._driver = socket if order.order == "take_controls" else None
                self._send_order(order)

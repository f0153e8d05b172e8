"""Who may do what. Every request and socket passes this gate before any route sees it."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..bridge.io.errors import BadInput

Role: TypeAlias = Literal["operator", "viewer"]

LOOPBACK = "127.0.0.1"
REQUESTS_PER_SECOND = 200  # for each link, with as many again in a burst
# A tunnel may rewrite Host to the local one, but it says that it has been there.
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # the secret is in the path
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Links:
    """The console's two URLs, each with its own secret: one to control a run, and one to view it."""

    port: int
    public_origin: str | None = None
    control_secret: str = field(default_factory=lambda: secrets.token_urlsafe(18), repr=False)
    view_secret: str = field(default_factory=lambda: secrets.token_urlsafe(18), repr=False)

    @property
    def control(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.control_secret}/"

    @property
    def view(self) -> str:
        return f"{self.public_origin or f'http://{LOOPBACK}:{self.port}'}/{self.view_secret}/"


def public_origin(url: str) -> str:
    """The URL as a browser would give it in Origin."""
    try:
        parts = urlsplit(url.strip())
        default_port = {"http": 80, "https": 443}[parts.scheme]
        if (
            not parts.hostname
            or parts.path.strip("/")
            or parts.query
            or parts.fragment
            or "@" in parts.netloc
        ):
            raise ValueError
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
        return f"{parts.scheme}://{host}" + ("" if parts.port in (None, default_port) else f":{parts.port}")
    except (KeyError, ValueError):
        raise BadInput(
            f"--public-url cannot be {url!r}: give one like https://example.org, with no path."
        ) from None


class RateLimit:
    """A token bucket that holds two seconds' worth."""

    def __init__(self, per_second: float) -> None:
        self._rate, self._left, self._at = per_second, 2 * per_second, time.monotonic()

    def spend(self) -> bool:
        now = time.monotonic()
        self._left, self._at = min(2 * self._rate, self._left + (now - self._at) * self._rate), now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class AccessGate:
    """ASGI middleware. Routes live under the secret, and find the caller's role in `state.role`."""

    def __init__(self, app: ASGIApp, links: Links) -> None:
        self._app, self._links = app, links
        self._local_hosts = {f"{name}:{links.port}" for name in (LOOPBACK, "localhost")}
        self._local_origins = {f"http://{host}" for host in self._local_hosts}
        self._public_host = links.public_origin and urlsplit(links.public_origin).netloc
        self._limits = {role: RateLimit(REQUESTS_PER_SECOND) for role in ("operator", "viewer")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFETY_HEADERS)
            await send(message)

        secret = scope["path"].removeprefix("/").partition("/")[0]
        role = self._role(Headers(scope=scope), secret)
        if role and self._limits[role].spend():
            scope.update(root_path=f"/{secret}", state={"role": role})
            await self._app(scope, receive, send_safely)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # the handshake gets a 403
        elif role:
            await JSONResponse({"detail": "Too many requests."}, 429)(scope, receive, send_safely)
        else:
            refusal = {"detail": "Open one of the links that Tallgrass printed."}
            await JSONResponse(refusal, 403)(scope, receive, send_safely)

    def _role(self, headers: Headers, secret: str) -> Role | None:
        links, host, origin = self._links, headers.get("host", "").lower(), headers.get("origin")
        local_host, local_origin = host in self._local_hosts, origin is None or origin in self._local_origins
        if not (local_host or host == self._public_host) or not (
            local_origin or origin == links.public_origin
        ):
            return None
        if secrets.compare_digest(secret.encode(), links.control_secret.encode()):
            direct = local_host and local_origin and not any(name in headers for name in PROXY_HEADERS)
            return "operator" if direct else "viewer"
        return "viewer" if secrets.compare_digest(secret.encode(), links.view_secret.encode()) else None

from contextlib import ExitStack

import pytest
from support.clock import FakeClock
from support.servers import OllamaServer


@pytest.fixture
def server(monkeypatch):
    """The Ollama server that SPEC names. Pauses between tries take no time."""
    FakeClock(monkeypatch)
    with OllamaServer() as started:
        yield started.point_at(monkeypatch)


@pytest.fixture
def clock(monkeypatch):
    return FakeClock(monkeypatch)


@pytest.fixture
def serve(monkeypatch, clock):
    """Starts a stand-in of a kind, and makes its `spec` mean it."""
    with ExitStack() as servers:
        yield lambda kind=OllamaServer, *args, **options: servers.enter_context(
            kind(*args, **options)
        ).point_at(monkeypatch)

import pytest
from tallgrass.planner import consultant

from .mock_ollama import MockOllama


@pytest.fixture
def server(monkeypatch):
    mock = MockOllama()
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{mock.server_port}")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{mock.server_port}/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(consultant, "PAUSE_SECONDS", 0)
    yield mock
    mock.die()

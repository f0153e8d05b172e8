"""Loopback stand-ins for model servers. Each follows its provider's protocol, and misbehaves on request.

    with OllamaServer() as server:
        server.point_at(monkeypatch)
        server.faults = ["500", None, "not JSON"]  # for the next three calls
        play(Settings(planner=server.spec))

A fault is None for a good reply, a name in `Server._completion` or `Server.errors`, a `Refusal`, a `Text`,
"hang", "hang up", "not a completion", or a function of no arguments that returns one of these.

A stand-in refuses tools unless it is made with `tools=True`. Then a good reply to a request with tools is
what `respond` gives for it, and a fault may also be `Calls`.
"""

from .anthropic import AnthropicServer, without_cache_markers
from .base import MODEL, PROMPT_TOKENS, REPLY_TOKENS, SPEC, THOUGHTS, Calls, Refusal, Text, act
from .ollama import GptOssServer, OllamaServer
from .openai import GeminiServer, Gpt5Server, OpenAIServer

__all__ = [
    "MODEL",
    "PROMPT_TOKENS",
    "REPLY_TOKENS",
    "SPEC",
    "THOUGHTS",
    "AnthropicServer",
    "Calls",
    "GeminiServer",
    "Gpt5Server",
    "GptOssServer",
    "OllamaServer",
    "OpenAIServer",
    "Refusal",
    "Text",
    "act",
    "without_cache_markers",
]

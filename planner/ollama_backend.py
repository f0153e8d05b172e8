"""Ollama, through its official client. The server is the one that OLLAMA_HOST names."""

import os
import shlex
from collections.abc import Sequence
from typing import Any

import httpx
import ollama

from ..bridge.errors import BadInput
from .chat import Completion, ServerFault

CHECK_SECONDS = 10
# The server drops the start of a longer prompt without a word. Prompts are bounded well below this.
CONTEXT_TOKENS = 4096
REPLY_TOKENS = 200
TEMPERATURE = 0.3

# The client passes on whatever goes wrong below it, and parses a body without checking its shape.
_FAULTS = (ollama.ResponseError, httpx.HTTPError, OSError, ValueError, TypeError, AttributeError)


class OllamaBackend:
    """Making one checks that the server answers and has the model, and raises BadInput otherwise."""

    def __init__(self, model: str) -> None:
        self.model = model
        # Thinking is on by default where a model has it, and would use up the reply's tokens.
        self._think = False if "thinking" in _capabilities(model) else None
        # Loading the certificates takes longer than a frame, so it is done once.
        self._tls = httpx.create_ssl_context()

    async def chat(self, messages: Sequence[dict[str, str]], schema: dict[str, Any], seed: int) -> Completion:
        options = {
            "seed": seed,
            "temperature": TEMPERATURE,
            "num_ctx": CONTEXT_TOKENS,
            "num_predict": REPLY_TOKENS,
        }
        try:
            async with ollama.AsyncClient(verify=self._tls) as client:
                reply = await client.chat(
                    self.model, messages, format=schema, think=self._think, options=options
                )
        except _FAULTS as error:
            raise ServerFault(_explained(error)) from None
        complete = bool(reply.done) and reply.done_reason != "length"
        return Completion(
            reply.message.content or "", complete, reply.prompt_eval_count or 0, reply.eval_count or 0
        )


def _capabilities(model: str) -> list[str]:
    host = os.environ.get("OLLAMA_HOST", "").rpartition("@")[2] or "127.0.0.1:11434"  # without any password
    try:
        with ollama.Client(timeout=CHECK_SECONDS) as client:
            try:
                capabilities = client.show(model).capabilities or []
            except ollama.ResponseError as error:
                if error.status_code != 404:
                    raise
                installed = ", ".join(str(entry.model) for entry in client.list().models) or "none"
                raise BadInput(
                    f"The Ollama server at {host} does not have the model {model} (it has: {installed}). "
                    f"Run `ollama pull {shlex.quote(model)}`."
                ) from None
    except (*_FAULTS, httpx.InvalidURL) as error:
        raise BadInput(
            f"No Ollama server gave details of {model} at {host}: {_explained(error)}. "
            "Run `ollama serve`, or set OLLAMA_HOST to your server."
        ) from None
    if capabilities and "completion" not in capabilities:
        raise BadInput(f"The model {model} cannot chat. `ollama list` shows the others that are installed.")
    return capabilities


def _explained(error: Exception) -> str:
    if isinstance(error, ollama.ResponseError):
        return f"the server answered {error.status_code}: {str(error.error)[:200]}"
    if isinstance(error, ConnectionError):
        return "the connection failed"
    if isinstance(error, httpx.HTTPError | OSError):
        return f"the connection failed ({type(error).__name__})"
    return "the address or the server's answer is not Ollama's"

"""Ollama, through its official client. The server is the one that OLLAMA_HOST names."""

import os
import shlex

import httpx
import ollama

from ..bridge.errors import BadInput
from .chat import CHECK_SECONDS, Completion, Query, ServerFault

# The client passes on whatever goes wrong below it, and parses a body without checking its shape.
_FAULTS = (ollama.ResponseError, httpx.HTTPError, OSError, ValueError, TypeError, AttributeError)


class OllamaBackend:
    """Making one checks that the server answers and has the model, and raises BadInput otherwise."""

    def __init__(self, model: str, context_tokens: int) -> None:
        # The server drops the start of a prompt that is longer than the context, without a word.
        self.model, self._context_tokens = model, context_tokens
        capabilities = _capabilities(model)
        self.sees = "vision" in capabilities or not capabilities
        # Thinking is on by default where a model has it, and would use up the reply's tokens.
        self._think = False if "thinking" in capabilities else None
        # Loading the certificates takes longer than a frame, so it is done once.
        self._tls = httpx.create_ssl_context()

    async def chat(self, query: Query) -> Completion:
        options = {
            "seed": query.seed,
            "temperature": query.temperature,
            "num_ctx": self._context_tokens,
            "num_predict": query.reply_tokens,
        }
        *earlier, last = query.messages
        messages = [*earlier, {**last, "images": [query.image]} if query.image else last]
        try:
            async with ollama.AsyncClient(verify=self._tls) as client:
                reply = await client.chat(
                    self.model, messages, format=query.schema, think=self._think, options=options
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

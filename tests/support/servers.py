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

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import urlsplit

MODEL = "tiny:latest"
SPEC = f"ollama:{MODEL}"
PROMPT_TOKENS, REPLY_TOKENS = 9, 3
THOUGHTS = 'Perhaps {"choice": "Win the game"}. No, that is not on the list.'
THINKING_TOKENS = 600  # what a model that thinks spends before it answers


@dataclass(frozen=True)
class Refusal:
    """An HTTP error, which each server puts in its provider's shape unless it has a `body` of its own."""

    status: int
    message: str
    kind: str | None = None  # the provider's name for it
    headers: dict = field(default_factory=dict)
    body: object = None


@dataclass(frozen=True)
class Text:
    """A reply in these words. GOOD stands for the JSON of a good one."""

    text: str


class Calls(tuple):
    """A reply with tool calls, each a name and its arguments. Text for arguments is sent as it is."""

    def __new__(cls, *calls):
        return super().__new__(cls, calls)


def act(*commands):
    return "act", {"commands": list(commands), "reason": "why not"}


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    thinking: str | None = None
    calls: tuple = ()


class Server:
    """What all stand-ins share.

    `requests` and `keys` have an entry for each call for a completion, refused or not, except those that
    are refused for their tools. `faults` are used up
    by the calls that the protocol allows, and `always` is the fault of every such call after them.
    `choose` picks from the labels on offer. With a `key`, any other is refused.
    """

    provider = variable = chat_path = ""
    base_path, default_model = "", MODEL
    no_tools = Refusal(400, "this model does not support tools")
    errors = {  # noqa: RUF012
        "400": Refusal(400, "this account may not use this model"),
        "401": Refusal(401, "the key is not valid"),
        "402": Refusal(402, "Insufficient credits"),
        "429": Refusal(429, "too many requests"),
        "500": Refusal(500, "the runner crashed"),
        "503": Refusal(503, "the server is busy"),
    }

    def __init__(self, model=None, *, port=0, thinks=False, key=None, tools=False):
        self.model, self.server_port, self.thinks, self.key = model or self.default_model, port, thinks, key
        self.faults, self.always, self.requests, self.keys = [], None, [], []
        self.choose, self.reports_usage = min, True
        self.has_tools, self.respond = tools, lambda request: Calls(act("press b"))
        self.released, self._http = threading.Event(), None
        self.start()

    @property
    def spec(self):
        return f"{self.provider}:{self.model}"

    @property
    def address(self):
        return f"http://127.0.0.1:{self.server_port}{self.base_path}"

    @property
    def environment(self):
        return {self.variable: self.address}

    def point_at(self, monkeypatch):
        """Makes `spec` mean this server, with its key or none."""
        monkeypatch.setenv(self.variable, self.address)
        monkeypatch.setenv(f"{self.provider.upper()}_API_KEY", self.key or "")
        return self

    def start(self):
        """After `die`, it comes back on the same port."""
        self.released.clear()
        self._http = ThreadingHTTPServer(("127.0.0.1", self.server_port), _Handler)
        self._http.owner, self.server_port = self, self._http.server_port
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def die(self):
        """New connections are refused, and calls that hang are hung up on."""
        if http := self._http:
            self._http = None
            http.shutdown()
            http.server_close()
            self.released.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.die()

    def answer(self, path, headers, request):
        """A Refusal, the body of a 200, or None to hang up."""
        if path != self.base_path + self.chat_path:
            return Refusal(404, "", body="404 page not found")
        if request.get("tools") and not self.has_tools:
            return self.no_tools
        self.requests.append(request)
        self.keys.append(sent := headers["Authorization"] or headers["x-api-key"])
        if self.key and sent not in (self.key, f"Bearer {self.key}"):
            return self.errors["401"]
        if request["model"] != self.model:
            return Refusal(404, f"model '{request['model']}' not found")
        if refusal := self.objection(request, headers):
            return refusal
        fault, key = self.faults.pop(0) if self.faults else self.always, (sent or "").removeprefix("Bearer ")
        match fault := fault() if callable(fault) else fault:
            case Refusal():
                return fault
            case str() if fault in self.errors:
                return self.errors[fault]
            case "key in error":
                return Refusal(400, f"{'.' * 460} {key} is out of credit")
            case "part of key":
                return Refusal(401, f"Incorrect API key provided: {key[:10]}***{key[-4:]}.")
            case "not a completion":
                return ["hello"]
            case "hang":
                self.released.wait(60)
                return None
            case "hang up":
                return None
        completion = self._completion(fault, request, key)
        if self.is_thinking(request):
            starved = self.reply_limit(request) <= THINKING_TOKENS
            completion = replace(Completion("", True) if starved else completion, thinking=THOUGHTS)
        return self.body(completion, request)

    def _completion(self, fault, request, key):
        if request.get("tools"):
            fault = fault or self.respond(request)
            return Completion("", calls=fault) if isinstance(fault, Calls) else _WITHOUT_CALLS[fault]
        fields = (self.schema(request) or {}).get("properties")
        labels = fields["choice"]["enum"] if fields else _labels_in_prompt(request["messages"])
        reply = {"choice": self.choose(labels), "reason": "why not"}
        good = json.dumps(reply | ({"note": "Nobody is home."} if "note" in (fields or ()) else {}))
        if isinstance(fault, Text):
            return Completion(fault.text.replace("GOOD", good))
        texts = {
            None: good,
            "empty": "",
            "cut off": good[:20],
            "not JSON": "I would go north.",
            "wrong shape": '{"choice": ["Go to Town"]}',
            "not an option": '{"choice": "Win the game", "reason": ""}',
            "no reason": json.dumps(reply | {"reason": " "}),
            "key in reply": json.dumps(reply | {"reason": key}),
            "endless": "x" * (1 + (1 << 20)),
        }
        return Completion(texts[fault], cut_off=fault == "cut off")

    def objection(self, request, headers):
        """A Refusal, if the request breaks the provider's rules."""
        return None

    def is_thinking(self, request):
        return self.thinks

    def reply_limit(self, request):
        return request.get("max_completion_tokens") or request.get("max_tokens") or float("inf")


_WITHOUT_CALLS = {
    "empty": Completion(""),
    "not JSON": Completion("I would go north."),
    "cut off": Completion("", True, calls=Calls(act("press a"))),
}


def _call_id(request, number):
    return f"call_{len(request['messages'])}_{number}"


def _labels_in_prompt(messages):
    """Without a schema, a model has only the menu to go by."""
    content = next(message["content"] for message in messages if message["role"] == "user")
    text = content if isinstance(content, str) else content[0]["text"]
    menu = text.rpartition("Options:\n")[2].partition("\n\n")[0]
    return [line[2:].partition(" (")[0] for line in menu.splitlines() if line.startswith("- ")]


class OllamaServer(Server):
    """Ollama's own API. With "thinking" among its capabilities, the model thinks unless it is told not to."""

    provider, variable, chat_path, family = "ollama", "OLLAMA_HOST", "/api/chat", "llama"

    def __init__(self, model=None, **options):
        super().__init__(model, **options)
        self.capabilities = ["completion"] + ["thinking"] * self.thinks + ["tools"] * self.has_tools
        self.facts = {}

    def answer(self, path, headers, request):
        if path == "/api/tags":
            return {"models": [{"name": self.model, "model": self.model}]}
        if path != "/api/show":
            return super().answer(path, headers, request)
        if request["model"] != self.model:
            return Refusal(404, f"model '{request['model']}' not found")
        return {
            "model_info": self.facts,
            "details": {"family": self.family},
            "capabilities": self.capabilities,
        }

    def objection(self, request, headers):
        if request.get("think") and "thinking" not in self.capabilities:
            return Refusal(400, f'"{self.model}" does not support thinking')
        return None

    def schema(self, request):
        return request.get("format")

    def is_thinking(self, request):
        return "thinking" in self.capabilities and request.get("think") is not False

    def reply_limit(self, request):
        return request.get("options", {}).get("num_predict", float("inf"))

    def body(self, completion, request):
        message = {"role": "assistant", "content": completion.text}
        message |= {"thinking": completion.thinking} if completion.thinking else {}
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in completion.calls]
        if broken := [arguments for _, arguments in completion.calls if isinstance(arguments, str)]:
            return Refusal(
                500, f"error parsing tool call: raw='{broken[0]}', err=unexpected end of JSON input"
            )
        message |= {"tool_calls": calls} if calls else {}
        usage = {"prompt_eval_count": PROMPT_TOKENS, "eval_count": REPLY_TOKENS} if self.reports_usage else {}
        ending = {"done": True, "done_reason": "length" if completion.cut_off else "stop"}
        return {"model": self.model, "message": message, **ending, **usage}

    def error_body(self, refusal):
        return {"error": refusal.message}


class GptOssServer(OllamaServer):
    """gpt-oss on Ollama. It takes a level of thinking; with `false` and a format, it answers nothing."""

    default_model, family = "gpt-oss:20b", "gptoss"

    def __init__(self, model=None, **options):
        super().__init__(model, thinks=True, **options)

    def body(self, completion, request):
        silent = request.get("think") is False and request.get("format")
        return super().body(Completion("") if silent else completion, request)


class OpenAIServer(Server):
    """Chat completions as llama.cpp and vLLM serve them: fields that it does not know are ignored."""

    provider, variable, base_path, chat_path = "openai", "OPENAI_BASE_URL", "/v1", "/chat/completions"
    errors = Server.errors | {
        "401": Refusal(401, "Incorrect API key provided.", "invalid_api_key"),
        "429": Refusal(429, "Rate limit reached for requests", "rate_limit_exceeded"),
        "spent": Refusal(
            429,
            "You exceeded your current quota, please check your plan and billing details.",
            "insufficient_quota",
        ),
    }

    no_tools = Refusal(500, "tools param requires --jinja flag")
    context = float("inf")  # tokens; vLLM and OpenRouter refuse a reply limit that does not fit in it

    def objection(self, request, headers):
        if self.context < (limit := self.reply_limit(request)) < float("inf"):
            words = f"This model's maximum context length is {self.context} tokens. However, you requested"
            return Refusal(400, f"{words} {limit + PROMPT_TOKENS} tokens.")
        return _unanswered_calls(request["messages"])

    def schema(self, request):
        return request.get("response_format", {}).get("json_schema", {}).get("schema")

    def is_thinking(self, request):
        return self.thinks and request.get("chat_template_kwargs", {}).get("enable_thinking", True)

    def body(self, completion, request):
        message = {"role": "assistant", "content": completion.text}
        message |= {"reasoning_content": completion.thinking} if completion.thinking else {}
        for number, (name, arguments) in enumerate(completion.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call = {"id": _call_id(request, number), "type": "function"}
            message.setdefault("tool_calls", []).append(
                call | {"function": {"name": name, "arguments": text}}
            )
        ending = "length" if completion.cut_off else "tool_calls" if completion.calls else "stop"
        choice = {"index": 0, "message": message, "finish_reason": ending}
        counts = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_TOKENS}
        usage = {"usage": counts | {"total_tokens": sum(counts.values())}} if self.reports_usage else {}
        head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": self.model}
        return {**head, "choices": [choice], **usage}

    def error_body(self, refusal):
        kind = refusal.kind or ("server_error" if refusal.status >= 500 else "invalid_request_error")
        return {"error": {"message": refusal.message, "type": kind, "param": None, "code": refusal.kind}}


def _unanswered_calls(messages):
    """OpenAI's rule that each call's result follows it at once, and that its name and arguments are valid."""
    waiting = []
    for message in [*messages, {"role": "user"}]:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif waiting or message["role"] == "tool":
            return Refusal(400, "An assistant message with 'tool_calls' must be followed by tool messages.")
        for call in message.get("tool_calls", ()):
            waiting.append(call["id"])
            json.loads(call["function"]["arguments"])
            if not re.fullmatch("[a-zA-Z0-9_-]+", call["function"]["name"]):
                return Refusal(400, "Invalid 'function.name': string does not match pattern.")
    return None


_OPENAI_FIELDS = {"model", "messages", "stream", "response_format", "temperature", "top_p"}
_OPENAI_FIELDS |= {"max_tokens", "max_completion_tokens", "reasoning_effort", "tools", "tool_choice"}


class Gpt5Server(OpenAIServer):
    """OpenAI's rules for GPT-5. It always thinks, out of sight, and names one fault at a time."""

    default_model = "gpt-5"

    def objection(self, request, headers):
        if unknown := sorted(request.keys() - _OPENAI_FIELDS - {"seed"}):
            return Refusal(400, f"Unknown parameter: '{unknown[0]}'.", "unknown_parameter")
        if "max_tokens" in request:
            words = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
            return Refusal(400, f"Unsupported parameter: {words}", "unsupported_parameter")
        if (temperature := request.get("temperature", 1)) != 1:
            words = f"'temperature' does not support {temperature} with this model."
            words += " Only the default (1) value is supported."
            return Refusal(400, f"Unsupported value: {words}", "unsupported_value")
        if (effort := request.get("reasoning_effort", "low")) not in ("minimal", "low", "medium", "high"):
            words = f"'reasoning_effort' does not support '{effort}' with this model."
            words += " Supported values are: 'minimal', 'low', 'medium', and 'high'."
            return Refusal(400, f"Unsupported value: {words}", "unsupported_value")
        return _unanswered_calls(request["messages"])

    def is_thinking(self, request):
        return True

    def body(self, completion, request):
        return super().body(replace(completion, thinking=None), request)


class GeminiServer(OpenAIServer):
    """Gemini's compatible endpoint. It refuses fields that it does not know, and wraps errors in a list."""

    base_path, default_model = "/v1beta/openai", "gemini-2.5-flash"
    signed = {"google": {"thought_signature": "c2ln"}}  # noqa: RUF012
    errors = Server.errors | {
        "401": Refusal(400, "API key not valid. Please pass a valid API key."),
        "429": Refusal(429, "Resource has been exhausted (e.g. check quota)."),
    }

    @staticmethod
    def quota(period, retry_delay):
        """The refusal for a quota "PerMinute" or "PerDay". It names its wait in the body, not a header."""
        violation = {"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}
        details = [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": retry_delay},
        ]
        words = "You exceeded your current quota, please check your plan and billing details."
        error = {"code": 429, "message": words, "status": "RESOURCE_EXHAUSTED", "details": details}
        return Refusal(429, words, body=[{"error": error}])

    def objection(self, request, headers):
        unknown = sorted(request.keys() - _OPENAI_FIELDS)
        lines = [
            f'Invalid JSON payload received. Unknown name "{one}": Cannot find field.' for one in unknown
        ]
        for message in request["messages"]:
            if "tool_calls" in message and message["tool_calls"][0].get("extra_content") != self.signed:
                lines.append("Function call is missing a thought_signature in functionCall parts.")
        return Refusal(400, "\n".join(lines)) if lines else _unanswered_calls(request["messages"])

    def body(self, completion, request):
        body = super().body(completion, request)
        del body["id"]
        for call in body["choices"][0]["message"].get("tool_calls", ())[:1]:
            call["extra_content"] = self.signed
        return body

    def error_body(self, refusal):
        names = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
        status = names.get(refusal.status, "INTERNAL")
        return [{"error": {"code": refusal.status, "message": refusal.message, "status": status}}]


class AnthropicServer(Server):
    """Anthropic's Messages API."""

    provider, variable, chat_path = "anthropic", "ANTHROPIC_BASE_URL", "/v1/messages"
    default_model = "claude-haiku-4-5"
    errors = Server.errors | {
        "401": Refusal(401, "invalid x-api-key", "authentication_error"),
        "402": Refusal(402, "There is an issue with your billing.", "billing_error"),
        "429": Refusal(429, "This request would exceed your rate limit.", "rate_limit_error"),
        "529": Refusal(529, "Overloaded", "overloaded_error"),
        "spent": Refusal(400, "Your credit balance is too low to access the Anthropic API."),
    }
    _FIELDS = frozenset(
        ("model", "messages", "system", "max_tokens", "temperature", "thinking", "output_config", "stream")
    ) | {"tools", "tool_choice"}

    def objection(self, request, headers):
        budget, temperature = request.get("thinking", {}).get("budget_tokens"), request.get("temperature", 1)
        fields = (self.schema(request) or {}).get("properties", {}).values()
        unknown, limit = sorted(request.keys() - self._FIELDS), request.get("max_tokens")
        rules = {
            f"{unknown[:1]}: Extra inputs are not permitted": unknown,
            "max_tokens: Field required": limit is None,
            "temperature: not supported in this API version": (
                "temperature" in request and headers["anthropic-version"] >= "2026-10-21"
            ),
            "temperature: range: 0..1": temperature > 1,
            "`temperature` may only be set to 1 when thinking is enabled.": (
                self.is_thinking(request) and temperature != 1
            ),
            "`max_tokens` must be greater than `thinking.budget_tokens`.": budget and budget >= (limit or 0),
            "output_config.format.schema: For 'string' type, property 'maxLength' is not supported": any(
                "maxLength" in one for one in fields
            ),
            'messages: Unexpected role "system".': any(
                one["role"] == "system" for one in request["messages"]
            ),
        }
        rules |= self._rules_of_tools(request) if request.get("tools") else {}
        return next((Refusal(400, words) for words, broken in rules.items() if broken), None)

    def _rules_of_tools(self, request):
        messages = request["messages"]

        def ids(message, kind, name):
            return [block[name] for block in message["content"] if block["type"] == kind]

        return {
            "`tool_use` ids were found without `tool_result` blocks immediately after": any(
                ids(one, "tool_use", "id") != ids(after, "tool_result", "tool_use_id")
                for one, after in pairwise(messages)
            ),
            "Invalid `signature` in `thinking` block. The block is bound to a different conversation": any(
                one["content"][0] != self._thinking_block(THOUGHTS, messages[:number])
                for number, one in enumerate(messages)
                if self.is_thinking(request) and ids(one, "tool_use", "id")
            ),
            "A maximum of 4 blocks with cache_control may be provided.": (
                json.dumps(request).count('"cache_control"') > 4
            ),
        }

    @staticmethod
    def _thinking_block(thinking, earlier):
        """Its signature binds it to the messages before it, as the newest models' do."""
        signature = hashlib.sha256(json.dumps(without_cache_markers(earlier)).encode()).hexdigest()
        return {"type": "thinking", "thinking": thinking, "signature": signature}

    def schema(self, request):
        return request.get("output_config", {}).get("format", {}).get("schema")

    def is_thinking(self, request):
        return request.get("thinking", {}).get("type") in ("enabled", "adaptive")

    def body(self, completion, request):
        blocks = [self._thinking_block(completion.thinking, request["messages"])] * bool(completion.thinking)
        blocks += [{"type": "text", "text": completion.text}] * bool(completion.text)
        blocks += [
            {"type": "tool_use", "id": _call_id(request, number), "name": name, "input": arguments}
            for number, (name, arguments) in enumerate(completion.calls)
        ]
        counts = {"input_tokens": PROMPT_TOKENS, "output_tokens": REPLY_TOKENS}
        usage = {"usage": counts} if self.reports_usage else {}
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.model}
        why = "max_tokens" if completion.cut_off else "tool_use" if completion.calls else "end_turn"
        ending = {"stop_reason": why, "stop_sequence": None}
        return {**head, "content": blocks, **ending, **usage}

    def error_body(self, refusal):
        kind = refusal.kind or ("api_error" if refusal.status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}


def without_cache_markers(value):
    if isinstance(value, dict):
        return {name: without_cache_markers(value[name]) for name in sorted(value) if name != "cache_control"}
    return list(map(without_cache_markers, value)) if isinstance(value, list) else value


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner, data = self.server.owner, self.rfile.read(int(self.headers["Content-Length"] or 0))
        # A client sends a proxy the whole URL, so any stand-in can play one.
        match answer := owner.answer(urlsplit(self.path).path, self.headers, json.loads(data or "{}")):
            case Refusal():
                self._send(answer.status, answer.body or owner.error_body(answer), answer.headers)
            case dict() | list():
                self._send(200, answer, {})

    do_GET = do_POST

    def _send(self, status, body, headers):
        is_text = isinstance(body, str)
        data = (body if is_text else json.dumps(body)).encode()
        self.send_response(status)
        kind = "text/plain" if is_text else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        try:
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client gave up

    def log_message(self, *args):
        pass

"""What all stand-ins share: the HTTP server, and its replies and faults."""

import json
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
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


def call_id(request, number):
    return f"call_{len(request['messages'])}_{number}"


def _labels_in_prompt(messages):
    """Without a schema, a model has only the menu to go by."""
    content = next(message["content"] for message in messages if message["role"] == "user")
    text = content if isinstance(content, str) else content[0]["text"]
    menu = text.rpartition("Options:\n")[2].partition("\n\n")[0]
    return [line[2:].partition(" (")[0] for line in menu.splitlines() if line.startswith("- ")]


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

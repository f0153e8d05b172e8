"""A loopback server that speaks enough of Ollama's and OpenAI's APIs, and misbehaves on request."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .toy_world import World

MODEL = "tiny:latest"
SPEC = f"ollama:{MODEL}"


def play(frames, planner=SPEC, world=None, **options):
    world = world or World()
    with closing(world.direct(planner=planner, **{"clock": "pause", **options})) as director:
        world.play(director, frames)
    return world, director


def openai_completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 3}}


def ollama_completion(content, done_reason="stop"):
    message = {"role": "assistant", "content": content}
    return {
        "message": message,
        "done": True,
        "done_reason": done_reason,
        "prompt_eval_count": 9,
        "eval_count": 3,
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(self.server.list_status, {"models": [{"model": MODEL}]})

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["model"] != MODEL:
            return self.send(404, {"error": "model not found"})
        if self.path == "/api/show":
            return self.send(200, {"model_info": {}, "capabilities": server.capabilities})
        server.requests.append(request)
        server.keys.append(key := self.headers["Authorization"])
        schema = request.get("format") or request["response_format"]["json_schema"]["schema"]
        reply = {"choice": server.choose(schema["properties"]["choice"]["enum"]), "reason": "why not"}
        good = json.dumps(reply | ({"note": "Nobody is home."} if "note" in schema["properties"] else {}))
        completion = openai_completion if self.path == "/v1/chat/completions" else ollama_completion
        match server.faults.pop(0) if server.faults else None:
            case None:
                self.send(200, completion(good))
            case "empty":
                self.send(200, completion(""))
            case "cut off":
                self.send(200, completion(good[:20], "length"))
            case "not JSON":
                self.send(200, completion("I would go north."))
            case "wrong shape":
                self.send(200, completion('{"choice": ["Go to Town"]}'))
            case "not an option":
                self.send(200, completion('{"choice": "Win the game", "reason": ""}'))
            case "not Ollama":
                self.send(200, ["hello"])
            case "500":
                self.send(500, {"error": "the runner crashed"})
            case "no reason":
                self.send(200, completion(json.dumps(reply | {"reason": " "})))
            case "key in error":
                self.send(400, {"error": f"{'.' * 160} {key} is out of credit"})
            case "key in reply":
                self.send(200, completion(json.dumps(reply | {"reason": key})))
            case "part of key":
                self.send(401, {"error": f"wrong key {key[:18]}***"})
            case "endless":
                self.send(200, completion("x" * (1 << 20)))
            case "hang":
                server.released.wait(60)
            case "hang up":
                pass

    def send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


class MockOllama(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.faults, self.requests, self.capabilities = [], [], ["completion"]
        self.keys, self.list_status, self.choose = [], 200, min
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def die(self):
        self.released.set()
        self.shutdown()
        self.server_close()

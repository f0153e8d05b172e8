"""Stand-ins for Ollama."""

from .base import PROMPT_TOKENS, REPLY_TOKENS, Completion, Refusal, Server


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

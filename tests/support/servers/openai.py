"""Stand-ins for servers with OpenAI's chat completions API."""

import json
import re
from dataclasses import replace

from .base import PROMPT_TOKENS, REPLY_TOKENS, Refusal, Server, call_id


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
            call = {"id": call_id(request, number), "type": "function"}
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

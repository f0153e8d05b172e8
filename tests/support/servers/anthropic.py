"""A stand-in for Anthropic's Messages API."""

import hashlib
import json
from itertools import pairwise

from .base import PROMPT_TOKENS, REPLY_TOKENS, THOUGHTS, Refusal, Server, call_id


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
            {"type": "tool_use", "id": call_id(request, number), "name": name, "input": arguments}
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

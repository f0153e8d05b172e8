"""Each provider's rules, and settings that suit its models."""

from functools import partial

import pytest
from support.servers import (
    MODEL,
    THOUGHTS,
    AnthropicServer,
    GeminiServer,
    Gpt5Server,
    GptOssServer,
    OllamaServer,
    OpenAIServer,
    Refusal,
    Text,
)
from support.toy_world import play
from tallgrass.bridge.events import ModelCall
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.config import ModelOptions
from tallgrass.planner.llm.backends.base import connection_options
from tallgrass.planner.llm.config import ModelConfig
from tallgrass.planner.llm.errors import BadReply, ServerError
from tallgrass.planner.registry import check_planner

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

PROTOCOLS = [OllamaServer, OpenAIServer, AnthropicServer]
THINKERS = {
    "ollama": partial(OllamaServer, thinks=True),
    "gpt-oss": GptOssServer,
    "llama.cpp": partial(OpenAIServer, thinks=True),
    "gpt-5": Gpt5Server,
    "gpt-5 by another name": partial(Gpt5Server, "my-deployment"),
    "gemini": partial(GeminiServer, thinks=True),
    "claude": AnthropicServer,
    "claude by another name": partial(AnthropicServer, "my-deployment"),
}


def calls(server, frames=50, **options):
    return play(frames, server.spec, **options)[0].logged(ModelCall)


@pytest.mark.filterwarnings("error:Sampling parameters")  # a user would see it in every run
@pytest.mark.parametrize("thinking", [None, "on", "high"])
@pytest.mark.parametrize("kind", THINKERS)
def test_every_kind_of_model_answers_at_the_first_attempt(serve, kind, thinking):
    world, planner_runner = play(50, serve(THINKERS[kind]).spec, thinking=thinking)
    assert [call.error for call in world.logged(ModelCall)] == [None]
    assert (world.chosen[0][1].label, world.chosen[0][1].chosen_by) == ("Go to Town", "planner")
    assert planner_runner.usage.tokens_by_part == {"prompt": 9, "reply": 3}


def test_every_protocol_carries_the_same_prompts(serve):
    def text(content):
        return content if isinstance(content, str) else "".join(block["text"] for block in content)

    def sent(server):
        logged = [[message["content"] for message in call.messages] for call in calls(server, 250)]
        for request, prompt in zip(server.requests, logged, strict=True):
            parts = [request.get("system"), *(message["content"] for message in request["messages"])]
            assert [text(part) for part in parts if part] == prompt
        return logged

    ollama, openai, anthropic = (sent(serve(kind)) for kind in PROTOCOLS)
    assert ollama == openai == anthropic != []


def test_gpt_5_is_never_sent_what_it_refuses(serve):
    server = serve(Gpt5Server)
    (call,) = calls(server, thinking="off")
    assert len(server.requests) == 1
    assert call.settings == {"max_completion_tokens": 16384, "reasoning_effort": "minimal"}


@pytest.mark.parametrize(
    ("kind", "refusals", "settings"),
    [
        (THINKERS["gpt-5 by another name"], 2, {"max_completion_tokens": 16384}),
        (GeminiServer, 1, {"max_tokens": 16384, "temperature": 0.3}),
    ],
)
def test_a_field_that_a_server_refuses_is_left_out_from_then_on(serve, kind, refusals, settings):
    server = serve(kind)
    assert [call.settings for call in calls(server, 250)] == [settings] * 3
    assert len(server.requests) == refusals + 3


def test_the_default_reply_limit_gives_way_to_a_short_context_and_the_users_does_not(serve):
    server = serve(OpenAIServer)
    server.context = 4096
    assert [call.settings for call in calls(server)] == [{"temperature": 0.3}]
    with pytest.raises(BadInput, match="maximum context length is 4096"):
        check_planner(server.spec, ModelOptions(reply_tokens=5000))


def test_a_server_that_takes_no_schema_is_asked_without_one(serve):
    server = serve(OpenAIServer)
    server.faults = [Refusal(400, "This response_format type is unavailable now")]
    assert [call.error for call in calls(server)] == [None]
    assert ["response_format" in request for request in server.requests] == [True, False]


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_temperature_and_a_reply_limit_reach_the_server(serve, kind):
    server = serve(kind)
    (call,) = calls(server, temperature=0, reply_tokens=777)
    (request,) = server.requests
    assert (request.get("options", request)["temperature"], server.reply_limit(request)) == (0, 777)
    assert call.settings["temperature"] == 0


@pytest.mark.filterwarnings("ignore:Sampling parameters")
@pytest.mark.parametrize("kind", ["gpt-5", "gpt-5 by another name", "claude"])
def test_a_temperature_that_cannot_be_used_is_refused_and_not_dropped(serve, kind):
    with pytest.raises(BadInput, match="temperature"):
        check_planner(serve(THINKERS[kind]).spec, ModelOptions(temperature=0.5, thinking="on"))


@pytest.mark.parametrize("kind", ["ollama", "llama.cpp", "claude"])
def test_thinking_can_be_turned_on_and_off_and_is_logged_apart_from_the_reply(serve, kind):
    server = serve(THINKERS[kind])
    (on,), (off,) = calls(server, thinking="on"), calls(server, thinking="off")
    assert (on.thinking, off.thinking, on.reply) == (THOUGHTS, None, off.reply)


@pytest.mark.parametrize("kind", ["gpt-oss", "llama.cpp", "gpt-5"])
def test_a_limit_that_thinking_uses_up_is_named(serve, kind):
    with pytest.raises(BadReply, match=r"cut off\. Raise --reply-tokens"):
        calls(serve(THINKERS[kind]), reply_tokens=200)


@pytest.mark.parametrize(
    ("kind", "thinking", "think"),
    [
        (OllamaServer, "off", None),
        (THINKERS["ollama"], None, False),
        (GptOssServer, "off", "low"),
        (partial(GptOssServer, "my-copy"), None, "low"),
        (GptOssServer, "on", "medium"),
    ],
)
def test_ollama_is_told_how_to_think_in_the_models_own_terms(serve, kind, thinking, think):
    server = serve(kind)
    calls(server, thinking=thinking)
    assert [request.get("think") for request in server.requests] == [think]


def test_ollamas_context_holds_the_prompt_and_the_reply(serve):
    (call,) = calls(serve(), prompt_tokens=3000, reply_tokens=5000)
    assert call.settings["num_ctx"] >= 2 * 3000 + 5000


def test_what_ollama_cannot_do_is_refused_with_the_remedy(serve):
    server = serve()
    assert f"{MODEL} at {server.address} answered" in check_planner(server.spec)
    with pytest.raises(BadInput, match=f"`ollama pull absent`.*{MODEL}"):
        check_planner("ollama:absent")
    with pytest.raises(BadInput, match="vision"):
        check_planner(server.spec, ModelOptions(screenshots=True))
    with pytest.raises(BadInput, match="does not support thinking"):
        check_planner(server.spec, ModelOptions(thinking="on"))
    server.capabilities = ["embedding"]
    with pytest.raises(BadInput, match="cannot chat"):
        check_planner(server.spec)
    server.die()
    with pytest.raises(BadInput, match="`ollama serve`"):
        check_planner(server.spec)


@pytest.mark.parametrize(
    ("kind", "path", "words"),
    [(OpenAIServer, "", "usually ends in /v1"), (AnthropicServer, "/v1", "without /v1")],
)
def test_an_address_with_the_wrong_ending_is_refused_with_the_remedy(serve, monkeypatch, kind, path, words):
    server = serve(kind)
    with pytest.raises(BadInput, match="'absent' not found") as refusal:
        check_planner(f"{server.provider}:absent")
    assert words not in str(refusal.value)
    monkeypatch.setenv(server.variable, f"http://127.0.0.1:{server.server_port}{path}")
    with pytest.raises(BadInput, match=f"404 page not found.*{words}"):
        check_planner(server.spec)


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_json_in_a_fence_or_after_thinking_is_used(serve, kind):
    server = serve(kind)
    server.faults = [
        Text("Here you go:\n```json\nGOOD\n```"),
        Text(f"<think>{THOUGHTS}</think>\n\nGOOD"),
        Text(f"{THOUGHTS}</think>GOOD"),  # the chat template wrote the opening tag
    ]
    assert [call.error for call in calls(server, 250)] == [None] * 3


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_loopback_server_is_not_reached_through_a_proxy(serve, monkeypatch, kind):
    proxy, server = serve(kind), serve(kind)
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    calls(server)
    assert (len(server.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    ("address", "proxied"),
    [("localhost:1", False), ("http://[::1]:1", False), ("0.0.0.0", False), ("https://models.example", True)],
)
def test_only_another_machine_is_left_to_the_proxy(address, proxied):
    config = ModelConfig(provider="ollama", name=MODEL, address=address)
    assert connection_options(config)["trust_env"] is proxied


def test_a_level_of_thinking_is_refused_and_not_dropped(serve):
    server = serve(OpenAIServer)
    server.always = Refusal(400, "Unknown parameter: reasoning_effort")
    with pytest.raises(BadInput, match="reasoning_effort"):
        check_planner(server.spec, ModelOptions(thinking="high"))
    assert all(request["reasoning_effort"] == "high" for request in server.requests)


def test_a_model_that_thinks_although_told_not_to_is_refused(serve):
    server = serve(GeminiServer, thinks=True)  # the stand-in ignores the effort
    with pytest.raises(BadInput, match="thinks although thinking is off"):
        check_planner(server.spec, ModelOptions(thinking="off"))


def test_a_users_reply_limit_is_not_moved_to_a_field_that_may_be_ignored(serve):
    server = serve(OpenAIServer)
    server.faults = [Refusal(400, "max_tokens is out of range")]
    with pytest.raises(BadInput, match="out of range"):
        check_planner(server.spec, ModelOptions(reply_tokens=20_000))


def test_a_reply_that_the_server_cannot_parse_is_asked_again_with_another_seed(serve):
    server = serve(OpenAIServer)
    server.faults = [
        Refusal(500, "The model produced output that does not match the expected peg-native format")
    ]
    first, second = calls(server)
    assert "could not read the reply" in first.error and second.error is None and second.seed != first.seed


def test_a_reply_that_a_filter_withheld_is_a_bad_reply(serve):
    class Filtering(OpenAIServer):
        def body(self, completion, request):
            return super().body(completion, request) | {"choices": [{"finish_reason": "content_filter"}]}

    with pytest.raises(BadReply, match="the model refused"):
        calls(serve(Filtering))


def test_a_call_without_a_schema_says_so(serve):
    server = serve(OpenAIServer)
    assert "schema" not in calls(server)[0].settings
    server.faults = [Refusal(400, "response_format is not supported")]
    assert calls(server)[0].settings["schema"] is False


def test_a_spent_limit_of_a_key_is_not_waited_for(serve):
    server = serve(OpenAIServer)
    server.always = Refusal(429, "The key's limit is used up.", "api_key_spend_limit_exceeded")
    with pytest.raises(ServerError, match="used up"):
        calls(server)
    assert len(server.requests) == 1


def test_the_check_waits_for_a_server_that_is_loading_its_model(serve):
    server = serve(OpenAIServer)
    server.faults = [Refusal(503, "Loading model")] * 6
    assert "answered" in check_planner(server.spec)


@pytest.mark.parametrize("kind", [OpenAIServer, AnthropicServer])
def test_headers_from_the_environment_stay_away_from_a_files_address(serve, monkeypatch, tmp_path, kind):
    seen = []

    class Watching(kind):
        def objection(self, request, headers):
            seen.append(headers["x-gateway-key"])

    monkeypatch.setenv(f"{kind.provider.upper()}_CUSTOM_HEADERS", "x-gateway-key: secret")
    other, usual = serve(Watching, key="a key of its own"), serve(Watching)
    file = tmp_path / "other.toml"
    file.write_text(f'provider = "{kind.provider}"\nname = "{other.model}"\naddress = "{other.address}"')
    with pytest.raises(BadInput, match="No key was sent: set `key_variable`"):
        check_planner(f"model:{file}")
    other.key = None
    check_planner(f"model:{file}")
    check_planner(usual.spec)
    assert seen == [None, "secret"]

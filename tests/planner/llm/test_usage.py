"""Tokens, cost and the caps on them."""

import pytest
from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage
from support.servers import AnthropicServer, OllamaServer, OpenAIServer
from support.toy_world import World, play
from tallgrass.bridge.events import ModelCall
from tallgrass.planner.llm.backends.sdk import SDKBackend
from tallgrass.planner.llm.config import ModelConfig
from tallgrass.planner.llm.errors import CapReached
from tallgrass.planner.registry import check_planner
from tallgrass.planner.runtime.controls import planner_status

PROTOCOLS = [OllamaServer, OpenAIServer, AnthropicServer]


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_usage_that_a_server_does_not_report_is_unknown_and_the_cap_still_acts(serve, kind):
    server, world = serve(kind), World()
    server.reports_usage = False
    assert "reports no usage" in check_planner(server.spec)
    with pytest.raises(CapReached, match="1,000 tokens is reached, by an estimate"):
        play(10_000, server.spec, world, max_tokens=1000)
    calls = world.logged(ModelCall)
    assert 1 < len(calls) < 8
    assert {(call.prompt_tokens, call.reply_tokens, call.cost) for call in calls} == {(None, None, None)}


def test_one_reply_without_usage_makes_the_totals_unknown(serve):
    server = serve()
    server.faults = [None, lambda: setattr(server, "reports_usage", False)]
    _, planner_runner = play(150)
    assert (planner_status(planner_runner)["tokens"], planner_runner.usage.tokens_by_part["prompt"]) == (
        None,
        None,
    )


def test_a_known_name_on_another_server_has_no_price(serve):
    _, planner_runner = play(50, serve(AnthropicServer).spec)
    assert (planner_runner.usage.tokens, planner_runner.usage.cost) == (12, None)


@pytest.mark.parametrize(
    ("provider", "name", "address"),
    [
        ("anthropic", "claude-haiku-4-5", "https://api.anthropic.com"),
        ("openai", "gpt-5", "https://api.openai.com/v1"),
    ],
)
def test_a_providers_own_address_has_its_list_price(provider, name, address):
    """The prices come with the library, so this connects to nothing."""
    backend = SDKBackend(ModelConfig(provider=provider, name=name, address=address))
    response = ModelResponse([], usage=RequestUsage(input_tokens=100_000, output_tokens=0))
    assert 0.01 < backend._completion(response, {}).cost < 1


@pytest.mark.parametrize("fallback", ["none", "explorer"])
@pytest.mark.parametrize(
    ("cap", "words"), [({"max_calls": 4}, "4 model calls"), ({"max_tokens": 40}, "40 tokens is reached.$")]
)
def test_a_cap_ends_the_run_even_between_retries_and_the_fallback_stays_out(server, cap, words, fallback):
    server.faults, world = [None, None, *["not JSON"] * 3], World()
    with pytest.raises(CapReached, match=words):
        play(10_000, world=world, planner_fallback=fallback, **cap)
    assert (len(server.requests), [event.chosen_by for _, event in world.chosen]) == (4, ["planner"] * 2)

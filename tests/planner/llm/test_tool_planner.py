"""The planner that calls tools: each protocol, bad replies, the context, the log, resuming and replaying."""

import json
from functools import partial
from itertools import pairwise

import pytest
from support.servers import (
    AnthropicServer,
    Calls,
    GeminiServer,
    Gpt5Server,
    OllamaServer,
    OpenAIServer,
    Refusal,
    act,
    without_cache_markers,
)
from support.toy_world import World
from tallgrass.bridge.events import ModelCall, PlanChosen, ToolCalled
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.config import ModelOptions
from tallgrass.planner.llm.errors import BadReply, CapReached
from tallgrass.planner.llm.tool_planner import MAX_REPLIES
from tallgrass.planner.llm.transcript import full_messages
from tallgrass.planner.llm.usage import CHARACTERS_A_TOKEN
from tallgrass.planner.registry import check_planner
from tallgrass.planner.runtime.controls import nudge

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

PROTOCOLS = [OllamaServer, OpenAIServer, AnthropicServer]
KEY = "sk-made-up-0123456789abcdef"
PNG = b"\x89PNG\r\n\x1a\n"
LOOKUP, NOTE = ("lookup", {"query": "places"}), ("note", {"text": "The key is under the mat."})


def pacing(request):
    """Walks to and fro. It depends only on the request, as a model with a seed does."""
    return Calls(
        act("go to Home" if json.dumps(request).rpartition("You are in ")[2][0] == "T" else "go to Town")
    )


@pytest.fixture
def model(serve):
    def start(kind=OpenAIServer, **options):
        server = serve(kind, tools=True, **options)
        server.respond = pacing
        return server

    return start


def direct(world, spec, **options):
    return world.direct(planner=spec, **{"interface": "tools", "latency": 0, "no_ladder": True} | options)


def play(spec, plans, world=None, planner_runner=None, **options):
    """Plays until so many plans have started, counting all of the world's."""
    world = world or World()
    runner = planner_runner or direct(world, spec, **options)
    try:
        while len(world.logged(PlanChosen)) < plans:
            assert not runner.stuck
            world.play(runner, 1)
    finally:
        runner.close()
    return world, runner


@pytest.mark.parametrize(
    "kind",
    [
        partial(OllamaServer, thinks=True),
        partial(OpenAIServer, thinks=True),
        Gpt5Server,
        GeminiServer,
        AnthropicServer,
    ],
)
def test_each_protocol_gets_back_its_calls_signatures_and_results(model, kind):
    server = model(kind)
    server.faults = [Calls(LOOKUP, LOOKUP), Calls(act("go to Town"), NOTE, act("heal"))]
    world, runner = play(server.spec, 3, thinking="high")
    assert [call.error for call in world.logged(ModelCall)] == [None] * 4
    assert [call.refused for call in world.logged(ToolCalled)[:5]] == [False] * 4 + [True]
    assert [note.text for note in runner.journal.notes] == [NOTE[1]["text"]]
    sent = json.dumps(server.requests[-2]["messages"])
    assert sent.index("1. go to Town: done") < sent.index("Noted.") < sent.index("Only the first `act`")
    for one, after in pairwise(map(without_cache_markers, server.requests)):
        assert after["messages"][: len(one["messages"])] == one["messages"]


def test_anthropic_is_told_to_cache_the_system_prompt_and_the_conversation(model):
    server = model(AnthropicServer)
    play(server.spec, 2)
    request = server.requests[-1]
    assert "cache_control" in request["system"][-1]
    assert "cache_control" in request["messages"][-1]["content"][-1]


@pytest.mark.parametrize(
    ("kind", "fault", "answer"),
    [
        *((kind, "not JSON", "had no tool call") for kind in PROTOCOLS),
        (AnthropicServer, "empty", "had no tool call"),
        (AnthropicServer, "cut off", "was cut off"),
        (OpenAIServer, Calls(("fly away!", {})), "There is no tool"),
        (OpenAIServer, Calls(("act", '{"commands": [')), "The arguments are not JSON"),
        (OpenAIServer, Calls(("note", '{"text": "\\ud800"}')), "The arguments are not JSON"),
        (OpenAIServer, Calls(("act", "[1]")), "`act` takes commands"),
        (OllamaServer, Calls(("act", '{"commands": [')), "could not read the reply"),
        (OllamaServer, Calls(act()), "at least 1 item"),
        (OllamaServer, Calls(act(*["heal"] * 1000)), "at most 40 items"),
        (OllamaServer, Calls(*[LOOKUP] * 100), "over 16 tool calls"),
        (OllamaServer, Calls(("note", {"text": "x" * (1 << 20)})), "over 16,384 characters"),
        (OllamaServer, Calls(act("go to Atlantis")), "Nothing was done"),
    ],
)
def test_a_mistake_is_answered_and_the_model_is_asked_again(model, kind, fault, answer):
    server = model(kind)
    server.faults = [fault]
    world, _ = play(server.spec, 1)
    assert answer in json.dumps(server.requests[1]["messages"][-1])
    assert world.logged(PlanChosen)[0].commands == ("go to Town",)


@pytest.mark.parametrize(("fault", "calls"), [("not JSON", 3), (Calls(LOOKUP), MAX_REPLIES)])
def test_a_turn_without_a_plan_stops_the_run(model, fault, calls):
    server, world = model(OllamaServer), World()
    server.always = fault
    with pytest.raises(BadReply):
        play(server.spec, 1, world)
    assert (len(world.logged(ModelCall)), world.chosen) == (calls, [])


def test_notes_outlast_a_turn_that_went_to_the_fallback(model):
    server = model(OllamaServer)
    server.faults = [Calls(NOTE), *["not JSON"] * 3]
    _, runner = play(server.spec, 3, planner_fallback="explorer")
    assert runner.decisions["fallback"] == 1
    assert [note.text for note in runner.journal.notes] == [NOTE[1]["text"]]
    assert NOTE[1]["text"] in server.requests[4]["messages"][-1]["content"]


def test_a_cap_ends_a_turn_and_counts_the_whole_conversation(model):
    server, world = model(OllamaServer), World()
    server.always, server.reports_usage = Calls(LOOKUP), False
    with pytest.raises(CapReached):
        play(server.spec, 1, world, max_tokens=2500)
    assert 1 < len(server.requests) < 5


def test_a_key_in_a_tool_call_is_not_logged(model):
    server = model(key=KEY)
    server.faults = [Calls(("note", {"text": KEY}), (KEY, {}))]
    world, runner = play(server.spec, 1)
    assert KEY not in repr(world.events) + json.dumps(runner.state())


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_each_observation_has_its_screenshot(model, kind):
    server = model(kind)
    server.capabilities = ["completion", "vision", "tools"]
    play(server.spec, 2, screenshots=True, screen=lambda: PNG)
    assert [json.dumps(request).count("iVBORw0KGgo=") for request in server.requests] == [1, 2]


def test_setbacks_raise_the_temperature(model):
    server = model(OllamaServer)
    play(server.spec, 12, no_ladder=False)
    temperatures = [request["options"]["temperature"] for request in server.requests]
    assert temperatures[0] == 0.3 < temperatures[-1]


@pytest.mark.parametrize(("kind", "thinking"), [(OllamaServer, None), (AnthropicServer, "on")])
def test_a_full_context_gives_way_to_the_recap_and_the_log_keeps_each_message_once(model, kind, thinking):
    server = model(kind)
    server.faults = [Calls(NOTE), None, "not JSON"]
    world, _ = play(server.spec, 20, context_tokens=4000, thinking=thinking)
    calls = world.logged(ModelCall)
    sent = list(full_messages(calls))
    openings = [call.messages[1]["content"] for call in calls if call.parent is None]
    assert 1 < len(openings) < 5
    assert all(words in openings[-1] for words in (NOTE[1]["text"], "earlier plans", "You gave `act`"))
    assert max(len(json.dumps(messages)) for messages in sent) < 4000 * CHARACTERS_A_TOKEN
    assert max(len(call.messages) for call in calls) <= 3
    if kind is OllamaServer:
        assert {request["options"]["num_ctx"] for request in server.requests} == {4000 + 1024}
        assert [[one["content"] for one in messages] for messages in sent] == [
            [one.get("content", "") for one in request["messages"]] for request in server.requests
        ]


def test_the_context_is_bounded_within_a_turn_too(model):
    server = model(OllamaServer)
    server.faults = [Calls(*[("note", {"text": f"{n} " + "x" * 990})] * 8) for n in range(3)]
    play(server.spec, 2, context_tokens=4000)
    for request in server.requests:
        assert len(json.dumps([request["messages"], request["tools"]])) < 4000 * CHARACTERS_A_TOKEN
        assert "You are in" in json.dumps(request["messages"])


def test_a_system_prompt_that_fills_the_context_is_refused(model, tmp_path):
    (tmp_path / "tools.txt").write_text("Play well. " * 1000)
    with pytest.raises(BadInput, match="raise --context-tokens"):
        direct(World(), model().spec, prompts=tmp_path, context_tokens=4000)


def test_without_a_journal_no_earlier_turn_is_kept(model):
    server = model(OllamaServer)
    server.faults = [Calls(NOTE)]
    play(server.spec, 3, no_journal=True)
    assert [len(request["messages"]) for request in server.requests] == [2, 4, 2, 2]
    assert NOTE[1]["text"] not in json.dumps(server.requests[2:])


def test_a_run_that_is_restored_at_every_step_sends_the_same_requests(model):
    server, options = model(OllamaServer), {"latency": 30, "context_tokens": 4000}
    server.respond = lambda request: Calls(*pacing(request), ("note", {"text": "word " * 180}))
    play(server.spec, 6, **options)
    unbroken, server.requests, world = server.requests, [], World()
    runner = direct(world, server.spec, **options)
    while len(world.logged(PlanChosen)) < 6:
        world.play(runner, 20)
        state = json.dumps(runner.state())
        runner.close()
        (runner := direct(world, server.spec, **options)).restore(json.loads(state))
    assert server.requests == unbroken
    assert sum(len(request["messages"]) == 2 for request in unbroken) > 1


@pytest.mark.parametrize("started", [0, 2])
def test_a_withdrawn_plan_leaves_no_turn(model, started):
    server, world = model(OllamaServer), World()
    runner = direct(world, server.spec, latency=30)
    while len(server.requests) <= started:
        world.play(runner, 1)
    nudge(runner, "Try the shop.")
    play(server.spec, started + 1, world, runner)
    withdrawn, again = (request["messages"] for request in server.requests[-2:])
    assert withdrawn[:-1] == again[:-1]
    assert "Try the shop." in again[-1]["content"]


def test_a_replay_takes_the_recorded_interface_and_needs_no_server(model, tmp_path):
    server, options = model(), {"context_tokens": 4000, "planner_fallback": "explorer"}
    server.faults = [Calls(LOOKUP, NOTE), "not JSON", "500", None, "401", Calls(NOTE), *["empty"] * 3]
    world, runner = play(server.spec, 15, **options)
    server.die()
    (tmp_path / "events.jsonl").write_text("".join(f"{one.model_dump_json()}\n" for _, one in world.events))
    again, replayed = play(f"replay:{tmp_path}", 15, interface="auto", **options)
    assert again.logged(ToolCalled) == world.logged(ToolCalled)
    assert [one.label for _, one in again.chosen] == [one.label for _, one in world.chosen]
    assert (replayed.usage.tokens, replayed.decisions["fallback"]) == (runner.usage.tokens, 2)
    with pytest.raises(BadReply, match="never saw this prompt"):
        play(f"replay:{tmp_path}", 1, seed=1)


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_auto_means_tools_if_the_model_can_call_them(serve, kind):
    assert check_planner(serve(kind, tools=True).spec).endswith("interface: tools")
    spec = serve(kind).spec
    assert "interface: menu" in check_planner(spec)
    with pytest.raises(BadInput, match=r"tools.*--interface menu"):
        check_planner(spec, ModelOptions(interface="tools"))


def test_a_passing_fault_that_speaks_of_tools_is_waited_out_in_a_run(model):
    server = model()
    server.faults = [Refusal(500, "The tool call worker is restarting")]
    world, _ = play(server.spec, 1)
    assert world.logged(PlanChosen)


def test_a_model_that_only_talks_gets_the_menu(model):
    server = model()
    server.respond = lambda request: "not JSON"
    assert "interface: menu" in check_planner(server.spec)
    with pytest.raises(BadInput, match="had no tool call"):
        check_planner(server.spec, ModelOptions(interface="tools"))


def test_a_model_with_a_shorter_context_than_was_asked_for_is_named(model, caplog):
    server = model(OllamaServer)
    server.facts = {"general.architecture": "llama", "llama.context_length": 8192}
    check_planner(server.spec)
    assert "holds only 8192 tokens" in caplog.text

"""Passing faults are waited out, lasting ones stop the run, and bad replies are asked again."""

import asyncio
from contextlib import closing

import pytest
from support.servers import AnthropicServer, GeminiServer, OllamaServer, OpenAIServer, Refusal
from support.toy_world import TICK, World, play
from tallgrass.bridge.controls import FRAMES_PER_SECOND
from tallgrass.bridge.events import ModelCall, ModelWait
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.llm.backends.base import Completion, Request
from tallgrass.planner.llm.client import ATTEMPTS, LONGEST_PAUSE, PATIENCE, LLMClient, Outage
from tallgrass.planner.llm.config import ModelConfig
from tallgrass.planner.llm.errors import BadReply, ServerError
from tallgrass.planner.llm.usage import UsageTracker
from tallgrass.planner.registry import check_planner
from tallgrass.planner.runtime.controls import planner_status

PROTOCOLS = [OllamaServer, OpenAIServer, AnthropicServer]
BAD_REPLIES = {
    "empty": "was empty",
    "cut off": "cut off",
    "not JSON": "not the JSON",
    "wrong shape": "not the JSON",
    "not an option": "not an option",
    "endless": "over 1 MiB",
}


def slow_down(seconds):
    return Refusal(429, "slow down", headers={"Retry-After": seconds})


def choosers(world):
    return [event.chosen_by for _, event in world.chosen]


@pytest.mark.parametrize("kind", [*PROTOCOLS, GeminiServer])
def test_passing_faults_are_waited_out_with_the_same_request(serve, clock, kind):
    server = serve(kind)
    server.faults = [
        "429",
        "500",
        Refusal(502, "", body="<h1>Bad Gateway</h1>"),
        "hang up",
        "not a completion",
    ]
    world, planner_runner = play(50, server.spec)
    causes = ["429", "500: the runner crashed", "Bad Gateway", "connection failed", "answer is not"]
    waits = world.logged(ModelWait)
    assert [cause in wait.cause for cause, wait in zip(causes, waits, strict=True)] == [True] * 5
    assert [wait.seconds for wait in waits] == clock.sleeps == [0.5, 1, 2, 4, 8]
    assert (choosers(world), planner_runner.model_calls) == (["planner"], 1)
    assert server.requests.count(server.requests[-1]) == 6


def test_a_server_that_does_not_answer_in_time_is_tried_again(serve, clock):
    server = serve()
    server.always, clock.on_sleep = "hang", lambda: setattr(server, "always", "401")
    with pytest.raises(ServerError, match="401"):
        play(50, world=(world := World()), planner_timeout=0.3)
    assert "no reply within 0.3 seconds" in world.logged(ModelWait)[0].cause


@pytest.mark.parametrize(
    ("kind", "fault"),
    [*((kind, slow_down(6)) for kind in PROTOCOLS), (GeminiServer, GeminiServer.quota("PerMinute", "6s"))],
)
def test_the_wait_that_a_server_asks_for_is_kept_in_the_check_and_in_the_run(serve, clock, kind, fault):
    server = serve(kind)
    server.faults = [fault, None, fault]
    check_planner(server.spec)
    world, _ = play(50, server.spec)
    assert (clock.sleeps, world.logged(ModelWait)[0].seconds, choosers(world)) == ([6, 6], 6, ["planner"])


def test_the_wait_is_shown_while_it_lasts(serve, clock, caplog):
    server, world, shown = serve(), World(), []
    server.faults, clock.on_sleep = ["503"], lambda: shown.append(planner_status(planner_runner)["waiting"])
    with closing(planner_runner := world.direct(planner=server.spec, clock="pause")):
        world.play(planner_runner, 50)
    words = f"Waiting for {server.model} at {server.address}: the server answered 503: the server is busy."
    assert (shown, planner_status(planner_runner)["waiting"]) == ([words], None)
    assert f"{words} Next try in 0.5 s." in caplog.text


def test_a_wait_is_not_charged_as_latency_but_the_answer_is(serve, clock):
    def after_two_seconds():
        clock.now += 2

    server = serve()
    server.faults = [slow_down(30), "500", after_two_seconds]
    world, _ = play(200, clock="fast")
    assert 0 <= world.chosen[0][0] - 2 * FRAMES_PER_SECOND <= TICK
    assert world.logged(ModelCall)[0].seconds == 2


def test_one_calls_end_does_not_end_the_wait_of_another_to_the_same_model(clock):
    """A plan and a tactic may be asked for at once."""

    class Backend:
        async def generate(self, request):
            if request.seed and not clock.sleeps:
                raise ServerError("busy", transient=True)
            await asyncio.sleep(3600 * request.seed)
            return Completion("")

    async def message_after_the_other_call():
        waiting = asyncio.create_task(client.generate(Request((), {}, seed=1)))
        while not outage.waits:
            await asyncio.sleep(0)
        await client.generate(Request((), {}, seed=0))
        return outage.message, waiting

    outage = Outage()
    client = LLMClient(ModelConfig(provider="ollama", name="m"), Backend(), UsageTracker(), outage, 60)
    assert "busy" in str(asyncio.run(message_after_the_other_call())[0])
    assert outage.message is None


@pytest.mark.parametrize(
    ("kind", "fault", "words"),
    [
        (OllamaServer, "401", "the key is not valid"),
        (OpenAIServer, "401", "Incorrect API key"),
        (OpenAIServer, "spent", "429: You exceeded your current quota"),
        (OpenAIServer, "402", "402: Insufficient credits"),
        (GeminiServer, "401", "400: API key not valid. Please pass a valid API key.$"),
        (GeminiServer, GeminiServer.quota("PerDay", "20s"), "429: You exceeded your current quota"),
        (AnthropicServer, "401", "invalid x-api-key"),
        (AnthropicServer, "spent", "400: Your credit balance is too low"),
        (AnthropicServer, slow_down(3600), "slow down. It asks for a wait of 3,600 s"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_with_the_servers_words(serve, clock, kind, fault, words):
    server, world = serve(kind), World()
    server.faults = [None, fault]
    with pytest.raises(ServerError, match=words) as stop:
        play(250, server.spec, world)
    assert (clock.sleeps, choosers(world)) == ([], ["planner"])
    assert world.logged(ModelCall)[-1].error == str(stop.value)


def test_ten_minutes_without_an_answer_stop_the_run(serve, clock):
    serve().always, world = "500", World()
    with pytest.raises(ServerError, match=r"the runner crashed\. It was tried for 6\d\d s"):
        play(50, world=world)
    assert PATIENCE == 600 <= clock.now <= PATIENCE + LONGEST_PAUSE
    assert world.chosen == []


def test_the_check_gives_up_within_seconds(serve, clock):
    server = serve()
    server.always = "500"
    with pytest.raises(BadInput, match="the runner crashed"):
        check_planner(server.spec)
    assert 0 < clock.now < 10


@pytest.mark.parametrize("fault", BAD_REPLIES)
@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_bad_reply_is_asked_again_with_the_reason(serve, kind, fault):
    server = serve(kind)
    server.faults = [fault]
    world, _ = play(50, server.spec)
    first, second = world.logged(ModelCall)
    assert BAD_REPLIES[fault] in first.error
    assert (second.error, choosers(world)) == (None, ["planner"])
    *_, shown, reason = server.requests[1]["messages"]
    assert (shown["role"], reason["role"]) == ("assistant", "user")
    assert first.error in str(reason["content"])


def test_a_reply_that_stays_bad_stops_the_run(serve):
    server, world = serve(), World()
    server.always = "not an option"
    with pytest.raises(
        BadReply, match=f"no usable reply in {ATTEMPTS} attempts: the choice was not an option"
    ):
        play(50, world=world)
    assert (world.chosen, len(world.logged(ModelCall))) == ([], ATTEMPTS)
    assert len({request["options"]["seed"] for request in server.requests}) == ATTEMPTS


@pytest.mark.parametrize(("faults", "words"), [(["not JSON"] * ATTEMPTS, "not the JSON"), (["401"], "401")])
def test_a_fallback_that_was_asked_for_is_counted_and_says_why(serve, faults, words):
    serve().faults = faults
    world, planner_runner = play(150, planner_fallback="explorer")
    assert (choosers(world), planner_runner.decisions["fallback"]) == (["fallback", "planner"], 1)
    assert words in world.chosen[0][1].reason


def test_with_a_fallback_a_dead_server_is_waited_for_once_and_takes_over_when_it_is_back(serve, clock):
    server, world = serve(), World()
    with closing(
        world.direct(planner=server.spec, clock="pause", planner_fallback="explorer")
    ) as planner_runner:
        server.die()
        world.play(planner_runner, 250)
        server.start()
        world.play(planner_runner, 100)
    assert choosers(world) == ["fallback"] * 3 + ["planner"]
    assert PATIENCE <= clock.now < 2 * PATIENCE

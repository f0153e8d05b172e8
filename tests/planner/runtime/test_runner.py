import copy
import json
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.toy_world import World, snapshot
from tallgrass.bridge.attribution import charged_layer
from tallgrass.bridge.events import IntentionChanged
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.outcomes import Cause, Layer, Outcome
from tallgrass.bridge.subgoals import Buy, GoTo, TalkTo
from tallgrass.planner.base import Decision, NoDecision
from tallgrass.planner.journal_planner import JournalPlanner
from tallgrass.planner.registry import check_planner
from tallgrass.planner.runtime.controls import give_command
from tallgrass.planner.runtime.stuck_detector import MAX_FAILURES

TOWN, ROAD, HOME = (GoTo(area=area) for area in ("town", "road", "home"))


@pytest.fixture
def scripted(monkeypatch):
    """The planner `mine:Scripted`, which answers with `script(situation)` and keeps what it is given."""

    class Scripted(JournalPlanner):
        def decide(self, situation):
            Scripted.asked.append(situation)
            subgoal = Scripted.script(situation)
            return subgoal and Decision(subgoal, "scripted")

        def observe(self, outcome):
            Scripted.told.append(outcome)

    Scripted.asked, Scripted.told = [], []
    Scripted.script = lambda situation: {"home": TOWN, "town": ROAD}.get(
        situation.snapshot.position.area, HOME
    )
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(Scripted=Scripted, number=3))
    return Scripted


def blocked(subgoal):
    return Outcome(subgoal=subgoal, cause=Cause.BLOCKED, detail="by a cart")


def timeline(world):
    return [(event.asked_at, frame, event.subgoal) for frame, event in world.chosen]


def test_rules_have_no_latency_and_are_not_asked_ahead(scripted):
    world = World()
    planner_runner = world.direct(planner="mine:Scripted")
    world.play(planner_runner, 250)
    assert timeline(world) == [(0, 0, TOWN), (100, 100, ROAD), (200, 200, HOME)]
    assert (planner_runner.wait_frames, planner_runner.decisions["planner"], len(scripted.asked)) == (0, 3, 3)


def test_asking_ahead_hides_the_latency(scripted):
    world = World()
    planner_runner = world.direct(planner="mine:Scripted", latency=40)
    world.play(planner_runner, 250)
    assert timeline(world) == [(0, 40, TOWN), (40, 140, ROAD), (140, 240, HOME)]
    assert planner_runner.wait_frames == 40


def test_a_planner_that_does_not_plan_ahead_sees_only_the_real_game(scripted):
    scripted.plans_ahead = False
    world = World()
    planner_runner = world.direct(planner="mine:Scripted", latency=40)
    world.play(planner_runner, 200)
    assert timeline(world) == [(0, 40, TOWN), (140, 180, ROAD)]
    assert scripted.asked[-1].snapshot is world.now
    assert planner_runner.wait_frames == 80


def test_a_failure_cancels_the_plan_made_ahead(scripted):
    world = World()
    world.mishaps = [blocked]
    world.play(world.direct(planner="mine:Scripted", latency=40), 200)
    assert timeline(world) == [(0, 40, TOWN), (140, 180, TOWN)]
    assert scripted.asked[2].journal.recent[-1].detail == "by a cart"


def test_news_cancels_the_plan_made_ahead(scripted):
    world = World()

    def surprise(subgoal):
        world.change("met-a-stranger")
        return world.perform(subgoal)

    world.mishaps = [surprise]
    world.play(world.direct(planner="mine:Scripted", latency=40), 200)
    assert timeline(world) == [(0, 40, TOWN), (140, 180, ROAD)]


def test_a_stale_plan_is_refused_with_the_reason(scripted):
    def script(situation):
        now = situation.snapshot
        return TOWN if now.position.area == "home" else Buy(item="Tonic") if now.money else ROAD

    def robbed(subgoal):
        world.change(money=0)
        return world.perform(subgoal)

    scripted.script, world = script, World()
    world.mishaps = [robbed]
    world.play(world.direct(planner="mine:Scripted", latency=40), 200)
    stale = world.outcomes[1]
    assert (stale.cause, charged_layer(stale), stale.detail) == (
        Cause.STALE,
        Layer.HAND_OFF,
        "there is not enough money",
    )
    assert [subgoal for _, _, subgoal in timeline(world)] == [TOWN, ROAD]


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [("full", [(Cause.BLOCKED, "by a cart")]), ("status", [(Cause.NO_EFFECT, "")]), ("none", [])],
)
def test_feedback_limits_what_is_told_but_not_what_is_logged(scripted, feedback, expected):
    world = World()
    world.mishaps = [blocked]
    world.play(world.direct(planner="mine:Scripted", feedback=feedback), 150)
    assert [(outcome.cause, outcome.detail) for outcome in scripted.told] == expected
    assert ("cart" in scripted.asked[-1].journal.model_dump_json()) == (feedback == "full")
    assert world.outcomes[0].detail == "by a cart"


def test_the_fallback_answers_for_a_planner_with_nothing_left(scripted):
    def script(situation):
        if situation.frame:
            raise NoDecision("out of ideas")

    scripted.script, world = script, World()
    planner_runner = world.direct(planner="mine:Scripted")
    world.play(planner_runner)
    assert world.won
    assert (planner_runner.decisions["planner"], planner_runner.decisions["fallback"]) == (
        0,
        len(world.chosen),
    )
    assert "out of ideas" in world.chosen[1][1].reason


def test_an_async_decide_works(scripted):
    async def decide(self, situation):
        return Decision(TalkTo(thing="home/elder"), "awaited")

    scripted.decide, world = decide, World()
    with closing(world.direct(planner="mine:Scripted", clock="pause")) as planner_runner:
        world.play(planner_runner, 50)
    assert [(frame, event.label) for frame, event in world.chosen] == [(0, "Talk to Elder in Home")]


def test_endless_failure_ends_as_stuck(scripted):
    world = World()
    world.mishaps = [blocked] * 2 * MAX_FAILURES
    planner_runner = world.direct(planner="mine:Scripted")
    world.play(planner_runner)
    assert "by a cart" in planner_runner.stuck
    assert world.mishaps


@pytest.mark.parametrize("planner", ["explorer", "random"])
@pytest.mark.parametrize("cut", [20, 90, 150, 470, 1010])
def test_a_restored_runner_goes_on_as_an_unbroken_one(planner, cut):
    options = {"planner": planner, "latency": 130, "knowledge": "none", "seed": 4}
    whole = World()
    planner_runner = whole.direct(**options)
    whole.play(planner_runner, cut)
    resumed, saved = copy.deepcopy(whole), json.dumps(planner_runner.state())
    whole.play(planner_runner, 3000)
    restored = resumed.direct(**options)
    restored.restore(json.loads(saved))
    resumed.play(restored, 3000)
    assert resumed.events == whole.events
    assert (restored.decisions, restored.wait_frames) == (
        planner_runner.decisions,
        planner_runner.wait_frames,
    )


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("explore", "Use explorer"),
        ("ollama:", "Name a model"),
        ("no_such_module:Planner", "PYTHONPATH"),
        ("mine:Missing", "AttributeError"),
        ("mine:number", "must be a class"),
    ],
)
def test_a_bad_planner_is_refused_with_the_remedy(scripted, spec, words):
    with pytest.raises(BadInput, match=words):
        check_planner(spec)


def test_a_command_runs_next_and_replaces_the_plan_made_ahead(scripted):
    world = World()
    planner_runner = world.direct(planner="mine:Scripted", latency=40)
    world.play(planner_runner, 50)
    give_command(planner_runner, HOME)
    world.play(planner_runner, 250)
    assert [(event.subgoal, event.chosen_by) for _, event in world.chosen] == [
        (TOWN, "planner"),
        (HOME, "operator"),
        (TOWN, "planner"),
    ]
    assert planner_runner.decisions["operator"] == 1


def no_route(subgoal):
    return Outcome(subgoal=subgoal, cause=Cause.NO_ROUTE)


@pytest.mark.parametrize("latency", [0, 40])
@pytest.mark.parametrize("knowledge", ["backbone", "none"])
def test_a_made_up_until_that_holds_neither_achieves_an_intention_nor_makes_a_plan_stale(
    scripted, knowledge, latency
):
    far = TalkTo(thing="city/finder", until=("!made-up",))
    scripted.script = lambda situation: far if situation.journal.turn else TOWN
    world = World()
    world.mishaps = [world.perform, no_route]
    planner_runner = world.direct(planner="mine:Scripted", knowledge=knowledge, latency=latency)
    world.play(planner_runner, 270)
    assert [outcome.cause for outcome in world.outcomes] == [Cause.DONE, Cause.NO_ROUTE]
    assert [one.change for one in world.logged(IntentionChanged)] == ["made", "achieved", "made"]
    assert planner_runner.journal.intention.subgoal == far


@pytest.mark.parametrize(("knowledge", "changes"), [("backbone", ["made", "achieved"]), ("none", ["made"])])
def test_a_deeds_facts_achieve_an_intention_only_for_a_planner_that_knows_the_deed(
    scripted, knowledge, changes
):
    scripted.script = lambda _: TalkTo(thing="home/elder", until=("starter",))
    world = World(snapshot(facts=frozenset({"starter"})))
    world.mishaps = [blocked]
    world.play(world.direct(planner="mine:Scripted", knowledge=knowledge), 150)
    assert [one.change for one in world.logged(IntentionChanged)][:2] == changes


def test_why_a_planner_did_not_decide_is_kept_under_its_released_key(scripted):
    def undecided(situation):
        raise NoDecision("it is shy")

    scripted.script, world = undecided, World()
    world.play(first := world.direct(planner="mine:Scripted", latency=40), 10)
    assert first.state()["held"][1] == {"decision": None, "plan": None, "excuse": "it is shy"}
    second = world.direct(planner="mine:Scripted", latency=40)
    second.restore(first.state())
    world.play(second, 40)
    assert "it is shy" in world.chosen[0][1].reason

"""Each rule on a written log, and then all of them on runs with faults in one layer."""

from collections import Counter
from itertools import chain

import pytest
from support.run_checks import events_of, story_of
from tallgrass.bridge.attribution import charge_failures
from tallgrass.bridge.events import SubgoalChosen
from tallgrass.bridge.outcomes import Conversation, Outcome
from tallgrass.bridge.subgoals import Buy, GoTo, Heal, TalkTo, Train, Use
from tallgrass.experiments.api import Settings, play, resume

DEED, CHAT = TalkTo(thing="boss", until=("won",)), TalkTo(thing="cook")
QUESTION = {"event": "answer", "question": "Ready?"}


def tried(subgoal, cause="done", *during, gained=(), words=None, got=None, detail=None, **fields):
    said = (
        [Conversation(speaker="", thing=getattr(subgoal, "thing", None), area="inn", text=words)]
        if words
        else []
    )
    chosen = SubgoalChosen(subgoal=subgoal, label="", reason="", chosen_by="planner", asked_at=0)
    outcome = Outcome(
        subgoal=got or subgoal,
        cause=cause,
        frames=9,
        gained=gained,
        conversations=said,
        detail=detail or (f": {words}" if words else ""),
        **fields,
    )
    return [chosen.model_dump(), *during, {"event": "outcome", "frame": 0, "outcome": outcome.model_dump()}]


def charges(*attempts):
    return [f"{one.layer}: {one.cause}" for one in charge_failures(chain(*attempts))]


def test_a_plan_that_works_and_gains_nothing_is_the_planners():
    chat = tried(CHAT, words="Hello")
    assert charges(chat, chat, tried(GoTo(area="inn"))) == [
        "planner: only words",
        *["planner: fruitless"] * 2,
    ]
    assert charges(tried(CHAT, gained=["key"]), tried(GoTo(area="cave")), tried(Heal())) == []


def test_an_until_that_nothing_vouches_for_makes_no_deed_of_a_chat():
    idle, endless = (TalkTo(thing="cook", until=(term,)) for term in ("!made-up", "never"))
    assert charges(tried(idle, unvouched=True)) == ["planner: fruitless"]
    assert charges(tried(Heal(until=("!made-up",)), unvouched=True)) == []
    # The fumbled chat is owed until the next deed, and not for ever.
    fumbled = tried(endless, "blocked", unvouched=True)
    assert charges(fumbled, tried(DEED, gained=["won"]), tried(CHAT))[-1] == "planner: fruitless"


def test_wandering_is_the_executors_only_while_the_deed_that_it_fumbled_is_open():
    chat, won = tried(CHAT), tried(DEED, gained=["won"])
    assert charges(tried(DEED, "blocked"), chat, won, chat) == [
        "executor: blocked",
        "executor: detour",
        "planner: fruitless",
    ]
    assert charges(tried(DEED, "lost the battle"), chat)[1] == "planner: fruitless"


def test_a_lost_battle_is_the_planners_only_if_it_was_hopeless():
    assert charges(tried(DEED, "lost the battle", hopeless=True)) == ["planner: hopeless battle"]
    assert charges(tried(DEED, "lost the battle")) == ["executor: lost the battle"]
    assert charges(tried(DEED, "lost the battle", hopeless=True, got=CHAT)) == ["hand-off: misdelivered"]


def test_a_hopeless_battle_after_fumbled_healing_or_training_is_the_fumblers():
    lost, unhealed = tried(DEED, "lost the battle", hopeless=True), tried(Heal(), "blocked")
    planner, executor = "planner: hopeless battle", "executor: hopeless battle"
    assert charges(unhealed, lost, lost)[1:] == [executor, planner]  # a blackout heals
    assert charges(tried(Train(level=9), "stalled"), lost, lost)[1:] == [executor, executor]
    assert charges(tried(Heal(), got=CHAT), lost)[1:] == ["hand-off: hopeless battle"]
    assert charges(unhealed, tried(Heal()), lost)[1:] == [planner]
    assert charges(tried(Train(level=9), "worn out"), lost)[1:] == [planner]
    assert charges(tried(CHAT, "blocked"), lost)[1:] == [planner]


def test_no_effect_is_the_planners_only_if_the_game_heard_and_refused():
    assert charges(tried(DEED, "no effect", QUESTION, words="Go away")) == ["planner: no effect"]
    assert charges(tried(DEED, "no effect", QUESTION, QUESTION, words="Go away")) == ["executor: no response"]
    assert charges(tried(DEED, "no effect")) == ["executor: no response"]


def test_upkeep_that_comes_to_nothing_is_the_executors_unless_there_was_a_reason():
    use, buy = Use(item="scroll"), Buy(item="potion")
    assert charges(tried(use, "no effect", words="It cannot learn that")) == ["planner: no effect"]
    assert charges(tried(buy, "no effect", words="Welcome", detail="It costs 9")) == ["planner: no effect"]
    assert charges(tried(buy, "no effect", words="Welcome")) == ["executor: no response"]
    assert charges(tried(use, "no effect"), tried(CHAT), tried(DEED, gained=["won"]), tried(CHAT)) == [
        "executor: no response",
        "executor: detour",
        "planner: fruitless",
    ]


def test_a_plan_that_works_once_nothing_has_changed_was_right():
    refused, potion = tried(DEED, "turned back"), Use(item="potion")
    assert charges(refused, tried(DEED)) == ["executor: worked on retry"]
    assert charges(refused, tried(CHAT, gained=["pass"]), tried(DEED)) == ["planner: turned back"]
    assert charges(tried(potion, "no effect", words="No use"), [{"event": "battle"}], tried(potion)) == [
        "planner: no effect"
    ]


def test_a_plan_that_never_reached_the_tree_is_the_hand_offs_and_can_be_recovered():
    [failure] = charge_failures(tried(DEED, got=CHAT) + tried(DEED))
    assert (failure.layer, failure.cause, failure.recovered) == ("hand-off", "misdelivered", True)


def played(folder, **options):
    play(Settings(**{"max_frames": 9000} | options), folder)
    return events_of(folder)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return Counter(one.layer for one in charge_failures(played(tmp_path_factory.mktemp("base"))))


@pytest.mark.parametrize(
    ("fault", "layer"),
    [
        ("wrong_plans", "planner"),
        ("lose_plans", "hand-off"),
        ("fail_subgoals", "executor"),
        ("drop_presses", "executor"),
    ],
)
def test_injected_faults_are_charged_to_their_layer_without_looking_at_the_injection(
    tmp_path, base, fault, layer
):
    events = played(tmp_path, **{fault: 0.9 if fault == "wrong_plans" else 0.6})
    blind = [{"event": "blanked"} if one["event"] == "fault" else one | {"reason": ""} for one in events]
    assert charge_failures(blind) == charge_failures(events)
    added = Counter(one.layer for one in charge_failures(blind)) - base
    # The share itself takes many seeds to measure: see the ready-made study `attribution`.
    assert added[layer] > max(1, added.total() / 2)


def lost_battles(events):
    causes = ("lost the battle", "hopeless battle")
    return [one.layer for one in charge_failures(events) if one.cause in causes]


def test_a_fight_with_a_far_stronger_trainer_is_charged_to_the_planner(tmp_path):
    events = played(tmp_path, hopeless_plans=1.0, max_frames=4000)
    assert {event["kind"] for event in events if event["event"] == "fault"} == {"hopeless plan"}
    assert set(lost_battles(events)) == {"planner"}
    outcomes = [event for event in events if event["event"] == "outcome"]
    assert {one["layer"] for one in outcomes if one["outcome"]["cause"] == "lost the battle"} == {"planner"}


def test_battles_that_a_bad_battler_loses_are_charged_to_the_executor(tmp_path):
    assert set(lost_battles(played(tmp_path, battle="random", seed=2, max_frames=5500))) == {"executor"}


def test_the_verdict_on_a_battle_changes_no_press(tmp_path, monkeypatch):
    runs = []
    for verdict in (True, False):
        monkeypatch.setattr("tallgrass.behavior_trees.observe.is_hopeless", lambda *_, said=verdict: said)
        layers = lost_battles(played(folder := tmp_path / str(verdict), seed=3, max_frames=2500))
        assert set(layers) == {"planner" if verdict else "executor"}
        runs.append((folder / "inputs.csv").read_text())
    assert runs[0] == runs[1]


def test_a_run_with_faults_resumes_exactly(tmp_path):
    names = ["wrong_plans", "hopeless_plans", "lose_plans", "fail_subgoals", "drop_presses"]
    faults = dict.fromkeys(names, 0.3) | {"fail_subgoals": 0.7}
    played(tmp_path / "whole", max_frames=4000, **faults)
    played(tmp_path / "parts", max_frames=2500, **faults)
    resume(tmp_path / "parts", max_frames=4000)
    assert story_of(tmp_path / "parts") == story_of(tmp_path / "whole")
    assert {event["kind"] for event in events_of(tmp_path / "whole", "fault")} >= {
        "lost plan",
        "failed subgoal",
    }

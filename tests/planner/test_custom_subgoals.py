"""A user's own kind of subgoal, and their own options, through the whole of the planner's side."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from pydantic import Field, TypeAdapter
from support.toy_world import BRIEFING, World, situation, snapshot
from tallgrass.bridge import subgoals
from tallgrass.bridge.attribution import charge_failures
from tallgrass.bridge.events import IntentionChanged, RungReached
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.subgoals import Buy, Catch, CustomSubgoal, GoTo, Heal, Subgoal, TalkTo, Train, is_upkeep
from tallgrass.planner.base import Briefing, Decision, Knowledge
from tallgrass.planner.journal_planner import JournalPlanner
from tallgrass.planner.llm.prompting.observation_text import menu_tags
from tallgrass.planner.memory.graph import read_edges, recall
from tallgrass.planner.options import Option, OptionKind, list_options, menu, option_source, option_sources_of
from tallgrass.planner.scripted.explorer import Explorer


class Dig(CustomSubgoal):
    kind: str = "dig_in_test"
    area: str
    depth: int = 2
    tools: list[str] = Field(default=["spade"])
    moods: frozenset[int] = frozenset({8, 1})  # a set that does not iterate in order


class Nap(CustomSubgoal):
    kind: str = "nap_in_test"
    upkeep: bool = True


DIG = Dig(area="home")
STORED = TypeAdapter(Subgoal)


@option_source
def digs(briefing, situation):
    yield Option(OptionKind.CUSTOM, DIG, situation.reach.to_area("home"), "the soil is loose")
    yield Option(OptionKind.CUSTOM, Dig(area="peak"), situation.reach.to_area("peak"))


DIGGING = Briefing.of(World(), option_sources=[digs])


class Digger(Explorer):
    def __init__(self, briefing):
        super().__init__(replace(briefing, option_sources=(digs,)))


class Stubborn(JournalPlanner):
    def decide(self, situation):
        return Decision(DIG, "Again.")


class Garden(World):
    def perform(self, subgoal):
        if not isinstance(subgoal, CustomSubgoal):
            return super().perform(subgoal)
        self.change(*self.finds)
        return Outcome(subgoal=subgoal, cause=Cause.DONE, frames=100)

    finds = ()


@pytest.fixture(autouse=True)
def planners(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(Digger=Digger, Stubborn=Stubborn))


@pytest.fixture
def forget_class(monkeypatch):
    """After this is called, stored subgoals are read as by a process that never imported `Dig`."""
    return lambda: monkeypatch.delitem(subgoals._CUSTOM_KINDS, DIG.kind)


def played(planner, frames, finds=(), **options):
    world = Garden()
    world.finds, runner = finds, world.direct(planner=planner, **options)
    world.play(runner, frames)
    return world, runner


def test_the_keys_of_built_in_subgoals_are_those_that_runs_have_stored():
    keys = {
        Heal(thing="a/nurse", answers=("NO",)): "heal",
        Train(level=9, area="a"): "train area=a",
        Buy(item="Net", count=3, budget=9): "buy item=Net",
        Catch(species=("Pup",), area="a"): "catch species=('Pup',)",
        TalkTo(thing="a/b", answers=("NO",), until=("x",)): "talk_to answers=('NO',) thing=a/b",
        GoTo(area="a", cell=(1, 2)): "go_to area=a cell=(1, 2)",
    }
    assert [subgoal.key for subgoal in keys] == list(keys.values())


def test_a_stored_one_reads_the_same_without_its_class(forget_class):
    stored = STORED.dump_json(DIG)
    assert STORED.validate_json(stored) == DIG
    forget_class()
    read = STORED.validate_json(stored)
    assert type(read) is CustomSubgoal
    assert (read.key, read.describe(), STORED.dump_json(read)) == (DIG.key, DIG.describe(), stored)
    assert DIG.key == "dig_in_test area=home depth=2 moods=[1, 8] tools=['spade']"


def test_a_kind_says_whether_it_is_upkeep():
    assert (is_upkeep(DIG), is_upkeep(Nap()), is_upkeep(Nap(until=("rested",)))) == (False, True, False)


@pytest.mark.filterwarnings("ignore:Field name")
def test_a_field_named_key_is_refused():
    with pytest.raises(TypeError, match="field named key"):

        class Unlock(CustomSubgoal):
            kind: str = "unlock_in_test"
            key: str = "brass"


def test_only_a_briefing_that_names_a_source_lists_its_options_that_are_in_reach():
    now = situation(snapshot())
    assert option_sources_of(sys.modules[__name__]) == (digs,)
    added = [one.subgoal for one in list_options(DIGGING, now) if one not in list_options(BRIEFING, now)]
    assert added == [DIG]
    assert menu_tags(now, menu(DIGGING, now))[DIG.describe()] == "the soil is loose; not tried yet"


@pytest.mark.parametrize("result", [None, [DIG], Option(OptionKind.CUSTOM, DIG, 0)])
def test_a_source_that_yields_no_options_is_named(result):
    @option_source
    def careless(briefing, situation):
        return result

    with pytest.raises(BadInput, match="careless must yield Options"):
        list_options(replace(BRIEFING, option_sources=(careless,)), situation(snapshot()))


@pytest.mark.parametrize("knowledge", ["backbone", "none"])
@pytest.mark.parametrize("latency", [0, 40])
def test_the_explorer_tries_it_and_still_wins(knowledge, latency):
    world, _ = played("mine:Digger", 100_000, knowledge=knowledge, latency=latency)
    assert (world.outcomes[0].subgoal, world.won) == (DIG, True)
    changes = [(one.change, one.label) for one in world.logged(IntentionChanged)[:2]]
    assert changes == [("made", DIG.describe()), ("achieved", DIG.describe())]


@pytest.mark.parametrize("imported", [True, False])
def test_repeats_climb_the_ladder_and_are_charged_to_the_planner(imported, forget_class):
    world, _ = played("mine:Stubborn", 550)
    assert [one.rung for one in world.logged(RungReached)] == ["remember", "loop"]
    log = [{"frame": frame, **event.model_dump(mode="json")} for frame, event in world.events]
    if not imported:
        forget_class()
    assert [(one.layer, one.cause) for one in charge_failures(log)] == [("planner", "fruitless")] * 4


@pytest.mark.parametrize("imported", [True, False])
def test_a_checkpoint_keeps_it_in_the_journal_and_in_a_held_plan(imported, forget_class):
    _, runner = played("mine:Stubborn", 160, latency=40)
    state = json.loads(json.dumps(runner.state()))
    assert state["held"][1]["decision"]["subgoal"]["depth"] == 2
    if not imported:
        forget_class()
    restored = Garden().direct(planner="mine:Stubborn", latency=40)
    restored.restore(state)
    assert (restored.state(), restored.journal.last(DIG).tries) == (state, 1)


def test_a_memory_offers_it_only_to_a_run_whose_sources_list_it(tmp_path, forget_class):
    def recalled(briefing):
        now = situation(snapshot(), recall(tmp_path / "memory", briefing))
        return [one.subgoal for one in list_options(briefing, now) if one.kind is OptionKind.RECALLED]

    played("mine:Stubborn", 150, ["treasure"], memory=tmp_path / "memory")[1].write_knowledge(tmp_path)
    assert [edge.subject for edge in read_edges(tmp_path / "memory", "treasure")] == [DIG.describe()]
    blind = DIGGING.limited_to(Knowledge.NONE)
    assert (recalled(blind), recalled(BRIEFING)) == ([DIG], [])
    forget_class()
    assert recalled(BRIEFING) == []

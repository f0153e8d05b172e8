"""Playing reworded worlds of the bundled game, with every menu labelled by the teacher."""

from collections.abc import Callable
from contextlib import closing
from copy import copy
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from ...bridge.subgoals import Use
from ...envs.emulator.machine import Emulator
from ...games.cartridge import load_cartridge
from ...planner.base import Briefing, Decision, Situation
from ...planner.journal_planner import JournalPlanner
from ...planner.local.prompt import LocalPrompter
from ...planner.local.teacher import Teacher
from ...planner.options.listing import menu
from ..agent import assemble_agent
from ..run.loop import AgentController, main_loop
from ..run.records import RunOutcome
from ..settings import Settings
from .examples import Example

MAX_FRAMES, MAX_DECISIONS = 100_000, 130

Player = Callable[[Example], int]  # the place of the option that is played


class LabelledRun(NamedTuple):
    """One world's labelled decisions, and how the play went."""

    examples: list[Example]
    finished: bool
    frames: int


def teacher_player(rng: Random, noise: float = 0.0) -> Player:
    """Plays the teacher's choice, or with the chance `noise` any option, which leads to mistakes to mend."""

    def play(example: Example) -> int:
        assert example.costs is not None
        costs = example.costs
        cheapest = [place for place, cost in enumerate(costs) if cost == min(costs)]
        return rng.randrange(len(costs)) if rng.random() < noise else rng.choice(cheapest)

    return play


def roll_out(world: int, knowledge: str, player: Player, needs_learner: bool = False) -> LabelledRun:
    """Plays one world to its end, or to a limit.

    With `needs_learner`, the menu offers field moves to wild species alone, as most games do.
    """
    cartridge, examples = load_cartridge(None, world), list[Example]()
    settings = Settings.parse(seed=world % (1 << 32), knowledge=knowledge, clock="pause")

    def make_planner(shown: Briefing) -> _LabellingPlanner:
        truth = Briefing.of(cartridge.adapter.make_game(cartridge.image, emulator, settings.seed))
        if needs_learner:
            truth, shown = _only_wild_learners(truth), _only_wild_learners(shown)
        return _LabellingPlanner(truth, shown, player, examples)

    def is_over() -> RunOutcome | None:
        if agent.tree.ready and settings.until in agent.game.snapshot().milestones:
            return "reached"
        return "budget" if len(examples) >= MAX_DECISIONS else None

    with closing(Emulator(cartridge.image)) as emulator:
        agent = assemble_agent(settings, cartridge, emulator, lambda _: None, lambda: False, make_planner)
        with closing(agent.planner_runner):
            outcome = main_loop(AgentController(agent), emulator, MAX_FRAMES, before_round=is_over)
        return LabelledRun(examples, outcome == "reached", emulator.frame)


class _LabellingPlanner(JournalPlanner):
    def __init__(self, truth: Briefing, shown: Briefing, player: Player, examples: list[Example]) -> None:
        super().__init__(shown)
        self._truth, self._player, self._examples, self._prompter = truth, player, examples, LocalPrompter()

    def decide(self, situation: Situation) -> Decision | None:
        options = list((labelled := menu(self.briefing, situation)).values())
        if len(options) < 2:
            return Decision(options[0].subgoal, "", "forced") if options else None
        prompt = self._prompter.parts(self.briefing, situation, labelled)
        costs = Teacher(self._truth, self.briefing, situation).costs(labelled)
        played = self._player(example := Example.of_costs(prompt, tuple(labelled), costs))
        self._examples.append(replace(example, played=played))
        return Decision(options[played].subgoal, "")


def _only_wild_learners(briefing: Briefing) -> Briefing:
    wild = {one.species for area in briefing.atlas.areas.values() for one in area.wild}
    rulebook: Any = copy(briefing.rulebook)
    rulebook.species = {
        name: species if name in wild else replace(species, teachable=frozenset())
        for name, species in briefing.rulebook.species.items()
    }
    deeds = tuple(deed for deed in briefing.backbone.deeds if not isinstance(deed.subgoal, Use))
    return replace(
        briefing, rulebook=rulebook, backbone=briefing.backbone.model_copy(update={"deeds": deeds})
    )

"""The layers, put together for one playthrough."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, cast

from ..behavior_trees.nuzlocke.rules import NuzlockeRules
from ..behavior_trees.runner import TreeRunner
from ..bridge.events import Recorder
from ..bridge.game import Game
from ..bridge.nuzlocke.clauses import clauses_of
from ..bridge.nuzlocke.game import NuzlockeGame
from ..envs.emulator.machine import Emulator
from ..envs.frames import SettlingGame
from ..executor.battle.battlers import make_battler
from ..executor.navigation.walkers import AStarWalker, ScreenWalker, make_walker
from ..executor.pathfinding.router import Router
from ..games.adapters import ResumableGame
from ..games.cartridge import Cartridge
from ..games.notes import notes_on
from ..planner.registry import PlannerOptions, make_planner_runner
from ..planner.runtime.runner import PlannerRunner
from .faults import FaultyTreeRunner, planner_faults
from .settings import Settings


@dataclass(frozen=True)
class Agent:
    game: ResumableGame
    tree: TreeRunner
    planner_runner: PlannerRunner
    router: Router
    bound: NuzlockeGame | None = None  # what the layers see of the game under Nuzlocke rules

    def state(self) -> dict[str, Any]:
        state = {
            "game": self.game.state(),
            "pilot": self.tree.state(),
            "director": self.planner_runner.state(),
        }
        return state | ({"nuzlocke": self.bound.state()} if self.bound else {})

    def restore(self, state: dict[str, Any]) -> None:
        self.game.restore(state["game"])
        if self.bound:
            self.bound.restore(state["nuzlocke"])
        self.tree.restore(state["pilot"])
        self.planner_runner.restore(state["director"])


def assemble_agent(
    settings: Settings,
    cartridge: Cartridge,
    machine: Emulator,
    record: Recorder,
    interrupted: Callable[[], bool],
) -> Agent:
    """Raises BadInput for a planner, server, model or policy that cannot be used."""
    adapted = cartridge.adapter.make_game(cartridge.image, machine, settings.seed)
    walker = make_walker(settings.executor, settings.seed)
    if isinstance(walker, ScreenWalker):
        walker.screen, adapted = machine.screen, cast(ResumableGame, SettlingGame(adapted))
    clauses = clauses_of(settings.rules, settings.clauses)
    bound = None if clauses is None else NuzlockeGame(adapted, machine, clauses, record)
    game = cast(Game, bound or adapted)
    gates = () if settings.knowledge == "none" else game.story.backbone.gates
    router = Router(game.atlas, gates)
    fallback = None if settings.no_fallback else AStarWalker()
    battler = make_battler(settings.battle, game.rulebook, settings.seed, careful=bound is not None)
    rules = bound and NuzlockeRules(bound)
    faulty = settings.lose_plans or settings.fail_subgoals or settings.drop_presses
    make_pilot = partial(FaultyTreeRunner, settings) if faulty else TreeRunner
    tree = make_pilot(
        game, machine, router, walker, fallback, battler, record, not settings.no_reflexes, rules
    )
    options = {option.name: getattr(settings, option.name) for option in fields(PlannerOptions)}
    machine.always_renders = settings.screenshots or isinstance(walker, ScreenWalker)
    planner_runner = make_planner_runner(
        game,
        router,
        record,
        notes=notes_on(game),
        interrupted=interrupted,
        screen=machine.screen_png,
        tamper=planner_faults(settings, record),
        **options,
    )
    tree.set_tactics(planner_runner.battle_planner)
    return Agent(adapted, tree, planner_runner, router, bound)

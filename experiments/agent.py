"""The layers, put together for one playthrough."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, cast

from ..behavior_trees.bound_game import BoundGame
from ..behavior_trees.pilot import Pilot
from ..bridge.clauses import clauses_of
from ..bridge.events import Recorder
from ..bridge.game import Game
from ..envs.emulator import Emulator
from ..envs.stills import SettlingGame
from ..executor.battlers import make_battler
from ..executor.walkers import AStarWalker, ScreenWalker, make_walker
from ..games.adapters import ResumableGame
from ..games.cartridge import Cartridge
from ..games.notes import notes_on
from ..planner.director import Director
from ..planner.factory import PlannerOptions, make_director
from .faults import FaultyPilot, planner_faults
from .settings import Settings
from .trail import TracedRouter


@dataclass(frozen=True)
class Agent:
    game: ResumableGame
    pilot: Pilot
    director: Director
    router: TracedRouter
    bound: BoundGame | None = None  # what the layers see of the game under Nuzlocke rules

    def state(self) -> dict[str, Any]:
        state = {"game": self.game.state(), "pilot": self.pilot.state(), "director": self.director.state()}
        return state | ({"nuzlocke": self.bound.state()} if self.bound else {})

    def restore(self, state: dict[str, Any]) -> None:
        self.game.restore(state["game"])
        if self.bound:
            self.bound.restore(state["nuzlocke"])
        self.pilot.restore(state["pilot"])
        self.director.restore(state["director"])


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
    bound = None if clauses is None else BoundGame(adapted, machine, clauses, record)
    game = cast(Game, bound or adapted)
    gates = () if settings.knowledge == "none" else game.story.backbone.gates
    router = TracedRouter(game.atlas, gates)
    fallback = None if settings.no_fallback else AStarWalker()
    battler = make_battler(settings.battle, game.rulebook, settings.seed, careful=bound is not None)
    faulty = settings.lose_plans or settings.fail_subgoals or settings.drop_presses
    make_pilot = partial(FaultyPilot, settings) if faulty else Pilot
    pilot = make_pilot(game, machine, router, walker, fallback, battler, record, not settings.no_reflexes)
    options = {option.name: getattr(settings, option.name) for option in fields(PlannerOptions)}
    machine.always_renders = settings.screenshots or isinstance(walker, ScreenWalker)
    director = make_director(
        game,
        router,
        record,
        notes=notes_on(game),
        interrupted=interrupted,
        screen=machine.screen_png,
        tamper=planner_faults(settings, record),
        **options,
    )
    pilot.heed(director.tactician)
    return Agent(adapted, pilot, director, router, bound)

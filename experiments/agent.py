"""The agent: the planner, the tree and the executor, put together from a run's settings."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from ..behavior_trees.nuzlocke.rules import NuzlockeRules
from ..behavior_trees.runner import TreeRunner
from ..bridge.events import Recorder
from ..bridge.game import CursorGame, Game
from ..bridge.io.errors import BadInput
from ..bridge.nuzlocke.clauses import clauses_of
from ..bridge.nuzlocke.game import NuzlockeGame
from ..envs.emulator.machine import Emulator
from ..envs.frames import SettlingGame, half_size
from ..executor.battle.battlers import make_battler
from ..executor.navigation.walkers import AStarWalker, ScreenWalker, make_walker
from ..executor.pathfinding.router import Router
from ..executor.skills.policies import is_skill_policy, make_skill_policy
from ..games.adapters import ResumableGame
from ..games.cartridge import Cartridge
from ..games.notes import notes_on
from ..planner.base import Briefing, Planner
from ..planner.knowledge import known_gates
from ..planner.registry import make_planner_runner
from ..planner.runtime.runner import PlannerRunner
from .faults import FaultyTreeRunner, planner_faults
from .settings import Settings
from .user_modules import load_additions


@dataclass(frozen=True)
class Agent:
    """The layers of one run, and their state for a checkpoint."""

    game: ResumableGame
    tree: TreeRunner
    planner_runner: PlannerRunner
    router: Router
    nuzlocke_game: NuzlockeGame | None = None  # what the layers see of the game under Nuzlocke rules

    def state(self) -> dict[str, Any]:
        # The keys are those of stored checkpoints.
        state = {
            "game": self.game.state(),
            "pilot": self.tree.state(),
            "director": self.planner_runner.state(),
        }
        return state | ({"nuzlocke": self.nuzlocke_game.state()} if self.nuzlocke_game else {})

    def restore(self, state: dict[str, Any]) -> None:
        self.game.restore(state["game"])
        if self.nuzlocke_game:
            self.nuzlocke_game.restore(state["nuzlocke"])
        self.tree.restore(state["pilot"])
        self.planner_runner.restore(state["director"])


def assemble_agent(
    settings: Settings,
    cartridge: Cartridge,
    machine: Emulator,
    record: Recorder,
    interrupted: Callable[[], bool],
    make_planner: Callable[[Briefing], Planner] | None = None,
) -> Agent:
    """Makes the agent. Raises BadInput for a planner, policy or extension that cannot be used.

    `make_planner` takes the place of `settings.planner`.
    """
    additions = load_additions(settings.extend)
    adapted = cartridge.adapter.make_game(cartridge.image, machine, settings.seed)
    walker = make_walker(settings.executor, settings.seed)
    if isinstance(walker, ScreenWalker):
        walker.screen, adapted = machine.screen, cast(ResumableGame, SettlingGame(adapted))
    clauses = clauses_of(settings.rules, settings.clauses)
    nuzlocke_game = None if clauses is None else NuzlockeGame(adapted, machine, clauses, record)
    game = cast(Game, nuzlocke_game or adapted)
    router = Router(game.atlas, known_gates(game, settings.knowledge))
    fallback = None if settings.no_fallback else AStarWalker()
    battler = make_battler(settings.battle, game.rulebook, settings.seed, careful=nuzlocke_game is not None)
    rules = nuzlocke_game and NuzlockeRules(nuzlocke_game)
    faulty = settings.lose_plans or settings.fail_subgoals or settings.drop_presses
    make_tree = partial(FaultyTreeRunner, settings) if faulty else TreeRunner
    tree = make_tree(
        game,
        machine,
        router,
        walker,
        fallback,
        battler,
        record,
        not settings.no_reflexes,
        rules,
        additions.tree,
    )
    if presses := is_skill_policy(settings.executor):
        if not isinstance(adapted, CursorGame):
            raise BadInput(f"The adapter of {game.name} is no CursorGame, which this --executor needs.")
        if nuzlocke_game:
            raise BadInput("Raw buttons cannot be kept to Nuzlocke rules. Give another --executor.")
        tree.set_skill_policy(
            make_skill_policy(settings.executor, settings.seed), lambda: half_size(machine.grey_screen())
        )
    machine.always_renders = settings.screenshots or presses or isinstance(walker, ScreenWalker)
    planner_runner = make_planner_runner(
        game,
        router,
        record,
        settings,
        notes=notes_on(game),
        interrupted=interrupted,
        screen=machine.screen_png,
        tamper=planner_faults(settings, record),
        option_sources=additions.option_sources,
        make_planner=make_planner,
    )
    tree.set_tactics(planner_runner.battle_planner)
    return Agent(adapted, tree, planner_runner, router, nuzlocke_game)


def check_agent(settings: Settings, cartridge: Cartridge) -> None:
    """Makes the agent and plays nothing. Raises BadInput as a run would."""
    with closing(Emulator(cartridge.image)) as emulator:
        assemble_agent(settings, cartridge, emulator, lambda _: None, lambda: False).planner_runner.close()

"""The factories behind the Gymnasium ids that need an emulator. `gymnasium.make` passes its arguments on.

Arguments that they share
    cartridge: the path of a ROM. None for the bundled game, whose seed is then `world`.
    symbols: the symbol file of a ROM hack.
    sha1: if given, a ROM with any other hash is refused.
    state: a PyBoy state, a battery save, `RUN` or `RUN@MILESTONE`, from which every episode starts.
    split: `train`, `test` or `all`, of the areas and trainers.
    rules, clauses: `normal` or `nuzlocke`, and the Nuzlocke clauses as for `--clauses`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from numpy.random import Generator

from ..bridge.io.errors import BadInput
from ..bridge.nuzlocke.clauses import USUAL_CLAUSES, clauses_of
from ..envs.battle.cartridge_arena import CartridgeArena
from ..envs.battle.environment import BattleEnv
from ..envs.battle.nuzlocke import NuzlockeBattleEnv
from ..envs.battle.scenarios import BattleSettings, GameOpponents, ScenarioSampler
from ..envs.navigation.navigate_env import NavigateEnv
from ..envs.play import NuzlockePlayEnv, PlayEnv
from ..envs.session import EmulatorSession
from ..envs.skills.environment import SubgoalEnv
from ..envs.skills.observation import ObservationKind
from ..envs.skills.settings import SkillSettings
from ..envs.start_state_cache import Split, in_split
from ..executor.battle.rule_battler import RuleBattler
from ..executor.navigation.waypoints import RouteGuide
from ..executor.pathfinding.router import Router
from ..executor.training.samplers import ListSampler
from ..games.cartridge import Cartridge, load_cartridge
from .skill_games import SkillGames
from .start_states import own_start_state, require_milestone, start_states

OPENING = "starter"  # collecting start states up to this milestone takes seconds


def make_navigate(
    cartridge: str | Path | None = None,
    world: int = 0,
    split: Split = "train",
    distance: tuple[int, int] = (5, 40),
    until: str = "champion",
    render_mode: str | None = None,
    *,
    symbols: str | Path | None = None,
    sha1: str | None = None,
    state: str | Path | None = None,
) -> NavigateEnv:
    """Navigate-v0 (see `NavigateEnv`).

    `distance` is the least and the most steps to a goal. Episodes start from states of a playthrough up to
    the milestone `until`, which is played once and cached.
    """
    loaded = load_world(cartridge, world, split, symbols, sha1)
    if state:
        states = [own_start_state(state, loaded, on_the_map=True)]
    else:
        states = [one for one in start_states(loaded, until) if in_split(one.area, split)]
    session = EmulatorSession(loaded, render_mode == "rgb_array")
    game = session.game
    guide = RouteGuide(Router(game.atlas, game.story.backbone.gates), distance)
    return NavigateEnv(session, states, guide, RuleBattler(game.rulebook), render_mode)


def make_battle(
    cartridge: str | Path | None = None,
    world: int = 0,
    split: Split = "train",
    render_mode: str | None = None,
    rules: str = "normal",
    clauses: str = USUAL_CLAUSES,
    *,
    symbols: str | Path | None = None,
    sha1: str | None = None,
    state: str | Path | None = None,
    effects: bool = False,
    **settings: Any,
) -> BattleEnv:
    """Battle-v0 (see `BattleEnv`). `settings` are the fields of `BattleSettings`."""
    parsed_clauses = clauses_of(rules, clauses)
    loaded, chosen = load_world(cartridge, world, split, symbols, sha1), BattleSettings(**settings)
    session = EmulatorSession(loaded, render_mode == "rgb_array")
    areas = session.game.atlas.areas
    if state:
        start = own_start_state(state, loaded, on_the_map=True)
    else:
        start = [one for one in start_states(loaded, OPENING) if areas[one.area].encounter_rate][-1]
    draw = ScenarioSampler(GameOpponents(session.game, split), chosen)
    arena = CartridgeArena(session, start)
    if parsed_clauses is None:
        return BattleEnv(arena, draw, render_mode, effects)
    return NuzlockeBattleEnv(arena, draw, parsed_clauses, render_mode, effects)


def make_play(
    cartridge: str | Path | None = None,
    world: int = 0,
    until: str = "champion",
    max_steps: int = 100_000,
    render_mode: str | None = None,
    rules: str = "normal",
    clauses: str = USUAL_CLAUSES,
    *,
    symbols: str | Path | None = None,
    sha1: str | None = None,
    state: str | Path | None = None,
) -> PlayEnv:
    """Play-v0 (see `PlayEnv`). An episode ends at the milestone `until`, or after `max_steps` actions."""
    parsed_clauses, loaded = clauses_of(rules, clauses), load_world(cartridge, world, "all", symbols, sha1)
    require_milestone(loaded, until)
    start = own_start_state(state, loaded) if state else start_states(loaded, OPENING)[0]
    parts = EmulatorSession(loaded), start, until, max_steps, render_mode
    return PlayEnv(*parts) if parsed_clauses is None else NuzlockePlayEnv(parsed_clauses, *parts)


def make_subgoal(
    observation: ObservationKind = "pixels",
    render_mode: str | None = None,
    *,
    world: int | None = None,
    draw: Callable[[Generator], SkillSettings] | None = None,
    **settings: Any,
) -> SubgoalEnv:
    """Subgoal-v0 (see `SubgoalEnv`). `settings` are the fields of `SkillSettings`.

    `world` stands for `worlds` with one entry. In place of them all, `draw` is a function from a generator
    to each scene's settings.
    """
    if observation not in get_args(ObservationKind):
        raise BadInput(f"The observation cannot be {observation!r}. Give pixels or roles.")
    games = SkillGames()
    if draw is None:
        chosen = SkillSettings.model_validate(settings | ({} if world is None else {"worlds": (world,)}))
        games.open(chosen, chosen.worlds[0])
        draw = ListSampler([chosen])
    return SubgoalEnv(games, draw, observation, render_mode)


def load_world(
    cartridge: str | Path | None,
    world: int,
    split: str,
    symbols: str | Path | None = None,
    sha1: str | None = None,
) -> Cartridge:
    """Loads the cartridge that an environment's arguments name, and checks `split` and `sha1`."""
    if split not in ("train", "test", "all"):
        raise BadInput(f"The split cannot be {split!r}. Give train, test or all.")
    path, listing = (Path(file).expanduser() if file else None for file in (cartridge, symbols))
    advice = f"Give the image with SHA-1 {sha1} as `cartridge`"
    if sha1 and path and not path.exists():
        raise BadInput(f"There is no cartridge at {path}. {advice}.")
    loaded = load_cartridge(path, world, listing)
    if sha1 and loaded.sha1 != sha1.lower():
        found = path or f"World {world} of {loaded.adapter.name}"
        raise BadInput(f"{found} has SHA-1 {loaded.sha1}. {advice}, or sha1=None to play this one.")
    return loaded


# Gymnasium reads the render modes from an entry point before it calls it.
_KINDS = {make_navigate: NavigateEnv, make_battle: BattleEnv, make_play: PlayEnv, make_subgoal: SubgoalEnv}
for _factory, _kind in _KINDS.items():
    vars(_factory)["metadata"] = _kind.metadata

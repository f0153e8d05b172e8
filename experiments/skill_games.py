"""The games that Subgoal-v0 has open, each with its emulator, router and start states."""

from difflib import get_close_matches
from pathlib import Path

from numpy.random import Generator

from ..bridge.game import CursorGame
from ..bridge.io.errors import BadInput
from ..envs.battle.scenarios import GameOpponents
from ..envs.session import EmulatorSession
from ..envs.skills.goals import SkillKind
from ..envs.skills.settings import SkillSettings
from ..executor.pathfinding.router import Router
from ..executor.skills.scenes import OpenGame, RandomScene
from ..games.cartridge import load_cartridge
from .start_states import own_start_state, start_states


class SkillGames:
    """A `SceneSource` that opens each game or world when a scene first needs it."""

    def __init__(self) -> None:
        self._open: dict[tuple[object, ...], OpenGame] = {}

    def begin(self, settings: SkillSettings, wanted: SkillKind, rng: Generator) -> RandomScene:
        world = settings.worlds[rng.integers(len(settings.worlds))]
        return RandomScene(self.open(settings, world), settings, wanted, rng)

    def open(self, settings: SkillSettings, world: int) -> OpenGame:
        """Raises BadInput if the game, the state or an area cannot be used."""
        world = 0 if settings.cartridge else world
        key = settings.cartridge, settings.symbols, world, settings.state, settings.until, settings.split
        if key not in self._open:
            self._open[key] = _open_game(settings, world)
        game = self._open[key].session.game
        if unknown := [area for area in settings.areas if area not in game.atlas.areas]:
            nearest = ", ".join(get_close_matches(unknown[0].lower(), game.atlas.areas, 3, cutoff=0))
            raise BadInput(f"{game.name} has no area {unknown[0]!r}. The nearest ids are {nearest}.")
        return self._open[key]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].session.emulator.close()


def _open_game(settings: SkillSettings, world: int) -> OpenGame:
    cartridge = load_cartridge(_expanded(settings.cartridge), world, _expanded(settings.symbols))
    session = EmulatorSession(cartridge)
    if not isinstance(game := session.game, CursorGame):
        raise BadInput(f"The adapter of {game.name} is no CursorGame, which Subgoal-v0 needs.")
    states = (
        [own_start_state(settings.state, cartridge)]
        if settings.state
        else start_states(cartridge, settings.until)
    )
    opponents = GameOpponents(game, "all" if settings.state else settings.split)
    return OpenGame(session, Router(game.atlas, game.story.backbone.gates), states, opponents)


def _expanded(path: Path | None) -> Path | None:
    return path and path.expanduser()

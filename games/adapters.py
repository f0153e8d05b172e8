"""The registry of games: which adapter plays which image. Outside the adapters, only this file names one."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from ..bridge.game import Game, Machine
from ..bridge.io.errors import BadInput
from ..bridge.snapshot import MILESTONES
from . import crystal, meadow, red
from .crystal.onlooker import CrystalOnlooker
from .crystal.stagehand import CrystalStagehand
from .meadow.onlooker import MeadowOnlooker
from .meadow.stagehand import MeadowStagehand
from .onlooking import Onlooker
from .red.editions import name_of
from .red.onlooker import RedOnlooker
from .red.stagehand import RedStagehand
from .red.symbols import read_symbols
from .staging import Stagehand, WritableMemory


class ResumableGame(Game, Protocol):
    """A `Game` that can be checkpointed along with the emulator's state."""

    def state(self) -> dict[str, Any]:
        """JSON for what the adapter remembers and the game's memory does not."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...


@dataclass(frozen=True)
class Adapter:
    """One game's constructors and checks. The checks raise BadInput for a file of another game."""

    name: str
    make_game: Callable[[bytes, Machine, int], ResumableGame]
    make_stagehand: Callable[[bytes, WritableMemory], Stagehand]
    make_onlooker: Callable[[bytes, Machine], Onlooker]
    check_state: Callable[[bytes, Machine], None]
    check_battery_save: Callable[[bytes], None]
    milestones: tuple[str, ...] = MILESTONES
    bundled: bool = False  # the image is ours, so a run folder may hold a copy
    # For a cartridge with a clock: edits a user's start, so that the locked clock shows the time of the save.
    keep_saved_time: Callable[[WritableMemory], None] = lambda _: None


def _refuse_battery_save(*_: object) -> None:
    raise BadInput("Meadow has no battery save. For another game's file, give that cartridge too.")


def choose_adapter(image: bytes) -> Adapter | None:
    """The adapter for a known image, or None."""
    if meadow.recognises(image):
        return Adapter(
            "Meadow",
            meadow.MeadowGame,
            MeadowStagehand,
            MeadowOnlooker,
            meadow.check_state,
            _refuse_battery_save,
            ("starter", "badge-1", "badge-2", "badge-3", "champion"),
            bundled=True,
        )
    sha1 = hashlib.sha1(image).hexdigest()
    if name := crystal.EDITIONS.get(sha1):
        return Adapter(
            name,
            crystal.CrystalGame,
            CrystalStagehand,
            CrystalOnlooker,
            crystal.check_state,
            crystal.check_battery_save,
            keep_saved_time=crystal.keep_saved_time,
        )
    if name := red.EDITIONS.get(sha1):
        return Adapter(name, red.RedGame, RedStagehand, RedOnlooker, red.check_state, red.check_battery_save)
    return None


def hack_adapter(image: bytes, symbols: str) -> Adapter:
    """The adapter for a ROM hack, from its symbol file. Raises BadInput if that does not fit the image."""
    if meadow.recognises(image):
        raise BadInput("Meadow needs none. For a hack of Red, give its image too.")
    at = read_symbols(image, symbols)
    return Adapter(
        name_of(image),
        partial(red.RedGame, at=at),
        partial(RedStagehand, at=at),
        partial(RedOnlooker, at=at),
        partial(red.check_state, at=at),
        partial(red.check_battery_save, at=at),
    )


FIRST_REWORDED_WORLD = meadow.FIRST_REWORDED_WORLD  # from this seed on, the bundled game's wording varies


def bundled_image(seed: int) -> bytes:
    """The image of the bundled game, with the world that this seed generates."""
    return meadow.build_cartridge(seed)


def supported_games() -> str:
    """A sentence for error messages that lists what can be played."""
    editions = ", ".join(f"{name} (SHA-1 {sha1})" for sha1, name in (red.EDITIONS | crystal.EDITIONS).items())
    return (
        f"Supported: {editions}, hacks of Red and Blue with --symbols FILE, "
        "and Meadow, which is bundled: give no cartridge to play it."
    )

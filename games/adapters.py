"""Which adapter plays which image. No other file outside an adapter's folder names a game."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from ..bridge.errors import BadInput
from ..bridge.game import Game, Machine
from ..bridge.snapshot import MILESTONES
from . import meadow, red
from .meadow.stagehand import MeadowStagehand
from .red.stagehand import RedStagehand
from .staging import Stagehand, WritableMemory


class ResumableGame(Game, Protocol):
    def state(self) -> dict[str, Any]:
        """JSON for what the adapter remembers and the game's memory does not."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...


@dataclass(frozen=True)
class Adapter:
    """The checks raise BadInput for a file that belongs to another game."""

    name: str
    make_game: Callable[[bytes, Machine, int], ResumableGame]
    check_state: Callable[[bytes, Machine], None]
    check_battery_save: Callable[[bytes], None]
    milestones: tuple[str, ...] = MILESTONES
    bundled: bool = False  # the image is ours, so a run folder may hold a copy


def _refuse_battery_save(*_: object) -> None:
    raise BadInput("Meadow has no battery save. For another game's file, give that cartridge too.")


def choose_adapter(image: bytes) -> Adapter | None:
    if meadow.recognises(image):
        milestones = ("starter", "badge-1", "badge-2", "badge-3", "champion")
        return Adapter("Meadow", meadow.MeadowGame, meadow.check_state, _refuse_battery_save, milestones, True)
    if name := red.EDITIONS.get(hashlib.sha1(image).hexdigest()):
        return Adapter(name, red.RedGame, red.check_state, red.check_battery_save)
    return None


def make_stagehand(image: bytes, memory: WritableMemory) -> Stagehand:
    return (MeadowStagehand if meadow.recognises(image) else RedStagehand)(image, memory)


def bundled_image(seed: int) -> bytes:
    return meadow.build_cartridge(seed)


def supported_games() -> str:
    editions = ", ".join(f"{name} (SHA-1 {sha1})" for sha1, name in red.EDITIONS.items())
    return f"Supported: {editions}, and Meadow, which is bundled: give no cartridge to play it."

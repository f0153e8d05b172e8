"""Runs presses under the eye of the Nuzlocke umpire, whoever chose them."""

from ..bridge.controls import Press
from ..bridge.game import Game
from ..bridge.nuzlocke import Umpire
from ..bridge.snapshot import Mode
from .emulator import Emulator

# Frames between glances. A battle's menu may take a button that was held before it opened.
IN_BATTLE, ELSEWHERE = 2, 16


class Scrutiny:
    def __init__(self, emulator: Emulator, game: Game, umpire: Umpire) -> None:
        self._emulator, self._game, self.umpire = emulator, game, umpire
        self._mode, self._fighting = Mode.BUSY, False

    def run(self, press: Press, render: bool = False) -> None:
        """The umpire looks before each new press, and whenever the game waits for something else."""
        emulator, game = self._emulator, self._game
        end = emulator.frame + press.frames
        if press.buttons - emulator.held and game.mode() is not Mode.BUSY:
            self.look()
        while (left := end - emulator.frame) > 0:
            frames = min(left, IN_BATTLE if self._fighting else ELSEWHERE)
            emulator.run(Press(press.buttons, frames), render and left == frames)
            was = self._mode, self._fighting
            self._mode, self._fighting = game.mode(), game.in_battle()
            if self._fighting != was[1] or self._mode not in (was[0], Mode.BUSY):
                self.look()

    def look(self) -> None:
        self.umpire.look(self._game.snapshot(), self._emulator.frame)

"""Runs presses under the eye of the Nuzlocke umpire, whoever chose them."""

from ..bridge.controls import Press
from ..bridge.game import Game
from ..bridge.nuzlocke.referee import NuzlockeReferee
from ..bridge.snapshot import Mode
from .emulator.machine import Emulator

# Frames between glances. A battle's menu may take a button that was held before it opened.
IN_BATTLE, ELSEWHERE = 2, 16


class NuzlockeWrapper:
    def __init__(self, emulator: Emulator, game: Game, referee: NuzlockeReferee) -> None:
        self._emulator, self._game, self.referee = emulator, game, referee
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
        self.referee.look(self._game.snapshot(), self._emulator.frame)

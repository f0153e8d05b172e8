"""Lets the Nuzlocke referee watch presses that do not come from the behaviour tree."""

from ..bridge.controls import Press
from ..bridge.game import Game
from ..bridge.nuzlocke.referee import NuzlockeReferee
from ..bridge.snapshot import Mode
from .emulator.machine import Emulator

# Frames between checks of the mode. A battle's menu may take a button that was held before it opened.
IN_BATTLE, ELSEWHERE = 2, 16


class NuzlockeWrapper:
    """Runs presses on an emulator, and shows the referee every moment at which a rule could be broken.

    It wraps the emulator, and is no `gymnasium.Wrapper`. Play-v0 and the auditor use it.
    """

    def __init__(self, emulator: Emulator, game: Game, referee: NuzlockeReferee) -> None:
        self._emulator, self._game, self.referee = emulator, game, referee
        self._mode, self._fighting = Mode.BUSY, False

    def run(self, press: Press, render: bool = False) -> None:
        """Runs one press. The referee looks before a new button goes down, and when the mode changes."""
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
        """Shows the referee the game as it is now."""
        self.referee.look(self._game.snapshot(), self._emulator.frame)

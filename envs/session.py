"""A game on the emulator that an environment can put into any start state."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..bridge.controls import Routine
from ..bridge.snapshot import Mode
from ..games.cartridge import Cartridge
from .emulator.machine import Emulator
from .start_state_cache import StartState

LONGEST_WAIT = 64  # frames; a game's luck runs on while the player stands still
LONGEST_SCENE = 60_000  # frames


class EmulatorSession:
    def __init__(self, cartridge: Cartridge, rendering: bool = False) -> None:
        self.emulator, self._rendering = Emulator(cartridge.image), rendering
        self.game = cartridge.adapter.make_game(cartridge.image, self.emulator, 0)
        self.hand = cartridge.adapter.make_stagehand(cartridge.image, self.emulator.memory)
        self._fresh = self.game.state()

    def load(self, state: StartState) -> None:
        # The counter goes on, since an adapter may keep what it read at a frame.
        self.emulator.load_state(state.unpack(), self.emulator.frame + 1)
        self.game.restore(self._fresh)
        self.emulator.release_all()

    def shuffle_luck(self, rng: Generator) -> None:
        self.perform(self.game.idle(int(rng.integers(1, LONGEST_WAIT + 1))))

    def perform(self, routine: Routine[object]) -> None:
        run, rendering = self.emulator.run, self._rendering
        for press in routine:
            run(press, rendering)

    def read_on(self, until: Callable[[Mode], bool]) -> bool:
        """Reads, agrees and closes menus. False if the game never came to that."""
        game, deadline = self.game, self.emulator.frame + LONGEST_SCENE
        while not until(mode := game.mode()):
            if self.emulator.frame > deadline:
                return False
            if mode is Mode.QUESTION:
                self.perform(game.answer(0))
            elif mode is Mode.FORGET:
                self.perform(game.forget(None))
            else:
                self.perform(game.dismiss() if mode in (Mode.MENU, Mode.SHOP) else game.advance())
        return True

    def picture(self) -> NDArray[np.uint8]:
        return np.array(self.emulator.screen())

"""The emulator as an environment uses it: loaded from start states, and driven by routines."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..bridge.controls import Routine
from ..bridge.snapshot import Mode
from ..games.cartridge import Cartridge
from .emulator.machine import Emulator
from .frames import half_size
from .start_state_cache import StartState

MAX_IDLE_FRAMES = 64  # a game's random number generator advances while the player stands still
MAX_CUTSCENE_FRAMES = 60_000


class EmulatorSession:
    """An emulator, the `Game` that reads it, and the `Stagehand` that writes situations into its memory."""

    def __init__(self, cartridge: Cartridge, rendering: bool = False) -> None:
        self.emulator, self._rendering = Emulator(cartridge.image), rendering
        self.game = cartridge.adapter.make_game(cartridge.image, self.emulator, 0)
        self.stagehand = cartridge.adapter.make_stagehand(cartridge.image, self.emulator.memory)
        self._fresh = self.game.state()

    def load(self, state: StartState) -> None:
        """Resets the emulator and the game adapter to a start state, with no button held."""
        # The frame counter is not reset, since an adapter may cache what it read by frame.
        self.emulator.load_state(state.unpack(), self.emulator.frame + 1)
        self.game.restore(self._fresh)
        self.emulator.release_all()

    def randomize(self, rng: Generator) -> None:
        """Idles for a random number of frames, so that episodes from one state play out differently."""
        self.perform(self.game.idle(int(rng.integers(1, MAX_IDLE_FRAMES + 1))))

    def perform(self, routine: Routine[object]) -> None:
        """Runs all of a routine's presses."""
        run, rendering = self.emulator.run, self._rendering
        for press in routine:
            run(press, rendering)

    def advance_until(self, until: Callable[[Mode], bool]) -> bool:
        """Advances text, takes each question's first answer and closes menus, until the mode is as wanted.

        Returns False if that does not happen within `MAX_CUTSCENE_FRAMES`.
        """
        game, deadline = self.game, self.emulator.frame + MAX_CUTSCENE_FRAMES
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

    def frame(self) -> NDArray[np.uint8]:
        return half_size(self.emulator.grey_screen())

    def rgb_array(self) -> NDArray[np.uint8]:
        return np.array(self.emulator.screen())

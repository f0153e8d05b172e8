"""The real game at the model's time step: one press, and all that follows until the game waits again."""

from typing import NamedTuple

from ...bridge.controls import Routine, hold
from ...bridge.game import Game
from ...bridge.geography import Position
from ...bridge.snapshot import Mode
from ...envs.emulator.machine import Emulator
from ...envs.frames import Frames, settle, to_frame
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import StartState
from .kinds import Button, GameStatus, OutcomeKind, kind_of

TAP = 6  # frames


class LabelledStill(NamedTuple):
    """A still, with the press that led to it and its outcome. `Button.NONE` begins a clip."""

    still: Frames
    button: Button
    kind: OutcomeKind
    position: Position


class StillLabeller:
    """Takes stills from the emulator, and labels them from the game's memory."""

    def __init__(self, game: Game, emulator: Emulator) -> None:
        self._game, self._emulator = game, emulator
        emulator.always_renders = True

    def begin(self) -> LabelledStill:
        """The first still of a clip."""
        self.status = GameStatus.of(self._game)
        return LabelledStill(
            to_frame(self._emulator.screen()), Button.NONE, OutcomeKind.NOTHING, self.status.position
        )

    def after(self, button: Button) -> LabelledStill:
        """The still after a press that the caller has just made."""
        before, observation = self.status, self.begin()
        return observation._replace(
            button=button, kind=kind_of(before, button, self.status, self._game.atlas)
        )


class Stepper:
    """Plays the emulator one model step at a time."""

    def __init__(self, session: EmulatorSession) -> None:
        self.session, self.labeller = session, StillLabeller(session.game, session.emulator)

    def load(self, state: StartState) -> LabelledStill:
        """Loads a state, and begins a clip there."""
        self.session.load(state)
        return self.rest()

    def rest(self) -> LabelledStill:
        """Lets the game run until it waits for input, and begins a clip there."""
        self.session.perform(settle(self.session.game))
        return self.labeller.begin()

    def press(self, button: Button) -> LabelledStill:
        self.session.perform(_press(self.session.game, button))
        return self.labeller.after(button)


def _press(game: Game, button: Button) -> Routine[None]:
    if button.direction is not None and game.mode() is Mode.FREE:
        yield from game.step(button.direction)
    else:
        yield hold(button.name.lower(), frames=TAP)
    yield from settle(game)

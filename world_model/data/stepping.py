"""The real game, one press at a time. A step of the model is a press and all that follows until it waits."""

from typing import NamedTuple

from ...bridge.controls import Routine, hold
from ...bridge.game import Game
from ...bridge.geography import Position
from ...bridge.snapshot import Mode
from ...envs.emulator.machine import Emulator
from ...envs.frames import Stills, settle, still_of
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import StartState
from .kinds import Button, OutcomeKind, Standing, kind_of

TAP = 6  # frames


class Observation(NamedTuple):
    """A still, and how the game came to it. `Button.NONE` begins a clip."""

    still: Stills
    button: Button
    kind: OutcomeKind
    position: Position


class Camera:
    def __init__(self, game: Game, emulator: Emulator) -> None:
        self._game, self._emulator = game, emulator
        emulator.always_renders = True

    def begin(self) -> Observation:
        self.standing = Standing.of(self._game)
        return Observation(
            still_of(self._emulator.screen()), Button.NONE, OutcomeKind.NOTHING, self.standing.position
        )

    def after(self, button: Button) -> Observation:
        before, moment = self.standing, self.begin()
        return moment._replace(button=button, kind=kind_of(before, button, self.standing, self._game.atlas))


class Stepper:
    def __init__(self, stage: EmulatorSession) -> None:
        self.stage, self.camera = stage, Camera(stage.game, stage.emulator)

    def load(self, state: StartState) -> Observation:
        self.stage.load(state)
        return self.rest()

    def rest(self) -> Observation:
        self.stage.perform(settle(self.stage.game))
        return self.camera.begin()

    def press(self, button: Button) -> Observation:
        self.stage.perform(_press(self.stage.game, button))
        return self.camera.after(button)


def _press(game: Game, button: Button) -> Routine[None]:
    if button.direction is not None and game.mode() is Mode.FREE:
        yield from game.step(button.direction)
    else:
        yield hold(button.name.lower(), frames=TAP)
    yield from settle(game)

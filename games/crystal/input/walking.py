"""Steps, turns and the A button, on the map."""

from ....bridge.controls import Direction, Routine, hold, wait
from ....bridge.geography import Cell, ThingKind
from ....bridge.snapshot import Mode
from ...pokemon.input.pad import ONE_FRAME
from ...pokemon.maps import FACINGS
from .. import addresses as at
from ..ram.reader import STEP_BEGUN, STEP_ENDED, STEPPING, CrystalReader
from ..ram.surroundings import nearby_steps
from ..rom.world import World
from .pad import CrystalPad

BEAT = 2  # frames for one turn of the game's loop on the map
BUMP = 20  # frames after which a step that has not begun will not
STROLL = 32  # frames for another's step
BOULDER = 40  # frames for one to move, and for its hole to be noticed
LONGEST_HALT = 40  # frames for the player to come to rest
TURNING = 9  # the value of wScriptRunning while the player turns on the spot
_HOLD = {way: hold(way.button, frames=1) for way in Direction}


class CrystalWalking:
    """The routines for the map: standing, stepping, turning and pressing A."""

    def __init__(self, world: World, reader: CrystalReader, pad: CrystalPad) -> None:
        self._things, self._ram, self._reader, self._pad = world.atlas.things, reader.ram, reader, pad

    def _interrupted(self) -> bool:
        return self._ram[at.wScriptRunning] not in (0, TURNING)

    def _boulders(self) -> list[Cell]:
        now = self._reader.snapshot()
        return [cell for name, cell in now.actors.items() if self._things[name].kind is ThingKind.BOULDER]

    def _is_being_left(self, cell: Cell) -> bool:
        """Someone who walks stands on two cells, and a snapshot shows the one that they are going to."""
        return any(was == cell != going for going, was in nearby_steps(self._ram))

    def idle(self, frames: int) -> Routine[None]:
        yield wait(frames)

    def step(self, direction: Direction) -> Routine[None]:
        ram, now = self._ram, self._reader.snapshot()
        start = ram.read(at.wPlayerMapX, 2)  # where a step is going, from its first frame
        boulders = self._boulders() if now.pushing else []
        ahead = now.position.ahead(direction).cell
        for _ in range(BUMP + STROLL * self._is_being_left(ahead)):
            yield _HOLD[direction]
            if self._interrupted():
                return
            if ram.read(at.wPlayerMapX, 2) != start:
                break
            if ahead in boulders and self._boulders() != boulders:
                yield wait(BOULDER)
                return
        else:
            return
        # Nothing is held from here on: a direction that the game read at the step's end would start another.
        if (beats := ram[at.wPlayerStepDuration]) > 2:
            yield wait(BEAT * (beats - 1))
        for _ in range(BUMP):
            if ram[at.wPlayerStepFlags] & STEP_ENDED or self._reader.mode() is Mode.FREE:
                return
            yield ONE_FRAME

    def halt(self) -> Routine[bool]:
        """Waits until the game has judged the last step. False if something came of it."""
        ram = self._ram
        for _ in range(LONGEST_HALT):
            yield ONE_FRAME
            if self._interrupted():
                return False
            moving = ram[at.wPlayerTurningDirection] or ram[at.wPlayerStepFlags] & (
                STEP_BEGUN | STEPPING | STEP_ENDED
            )
            if not moving and self._reader.mode() is Mode.FREE:
                return True
        return False

    def face(self, direction: Direction) -> Routine[bool]:
        """Turns on the spot, by a short press from a standstill. False if that did not happen."""
        ram, start = self._ram, self._reader.snapshot().position
        if not (yield from self.halt()):
            return False
        if FACINGS[ram[at.wPlayerDirection] & 12] is not direction:
            for _ in range(BUMP):
                yield _HOLD[direction]
                if ram[at.wScriptRunning]:
                    break
            if not (yield from self.halt()):
                return False
        now = self._reader.snapshot()
        return now.position == start and now.facing is direction

    def interact(self, direction: Direction) -> Routine[bool]:
        """Faces that way and presses A. Returns whether anything answered."""
        if not (yield from self.face(direction)):
            return False
        yield from self._pad.press("a")
        return self._interrupted()

"""Steps, turns and the A button, on the map."""

from ....bridge.controls import Direction, Routine, hold, wait
from ....bridge.game import Machine
from ....bridge.geography import LinkKind, ThingKind
from ....bridge.snapshot import Mode
from ...pokemon.maps import FACINGS
from ...pokemon.screens import Screen
from ..ram.reader import RIDING, RedReader
from ..rom.places import MAP_NUMBERS
from ..rom.world import World
from .pad import RedPad

BEAT = 2  # frames for one turn of the game's loop on the map
BUMP = 8  # turns of the loop after which a step that has not begun will not
_PICTURE_BEFORE_FACING, _HIDDEN = 7, 0xFF  # bytes, in a sprite's record
_SLOPE = MAP_NUMBERS["route-17"]
_HOLD = {way: [hold(way.button, frames=frames) for frames in range(8 * BEAT + 1)] for way in Direction}
_RELEASED = [wait(frames) for frames in range(8 * BEAT + 1)]
_UNSEEN = (ThingKind.HIDDEN_ITEM, ThingKind.DEVICE, ThingKind.STORAGE)


class RedWalking:
    """The routines for the map: standing, stepping, turning and pressing A."""

    def __init__(self, world: World, machine: Machine, reader: RedReader, pad: RedPad) -> None:
        self._atlas, self._memory, self._reader, self._pad = world.atlas, machine.memory, reader, pad
        self._at = world.rom.at
        self._mats = {
            (MAP_NUMBERS[area.id], *link.cell, link.push)
            for area in world.atlas.areas.values()
            for link in area.links
            if link.kind is LinkKind.WARP
        }

    def idle(self, frames: int) -> Routine[None]:
        # On the slope, the bicycle rolls unless a button is held.
        memory = self._memory
        braking = memory[self._at.wCurMap] == _SLOPE and not (
            memory[self._at.wIsInBattle] or memory[self._at.wFontLoaded] & 1
        )
        yield hold("b", frames=frames) if braking else wait(frames)

    def step(self, direction: Direction) -> Routine[None]:
        memory, held = self._memory, _HOLD[direction]
        # The game counts facing one boulder and then another as a push, unless the player turns on the spot.
        if memory[self._at.wStatusFlags1] & 1 and (facing := self._facing()) is not direction:
            at_boulder = self._ahead(facing) in self._reader.snapshot().actors.values()
            if at_boulder and not (yield from self.face(direction)):
                return
        for _ in range(BUMP):
            yield held[BEAT]
            if memory[self._at.wWalkCounter]:
                break
            if self._pad.screen() is Screen.OVERWORLD and self._reader.mode() is not Mode.FREE:
                return
            if memory[self._at.wFontLoaded] & 1 or memory[self._at.wIsInBattle]:
                return
        else:
            # With more than ten sprites in view, the game writes over its copy of the map: the player
            # vanishes and nothing can be walked on. It draws the map again when a menu closes.
            if memory[self._at.wSpritePlayerStateData1FacingDirection - _PICTURE_BEFORE_FACING] == _HIDDEN:
                yield from self.idle(2 * BEAT)  # after a turn, Start is ignored until the pad is let go
                yield from self._pad.tap("start")
                yield from self._pad.wait_for(Screen.START)
            return
        if (memory[self._at.wCurMap], *self._ahead(direction), direction) in self._mats:
            held = _RELEASED  # or the player would walk on through the door
        beats = memory[self._at.wWalkCounter] // (2 if memory[self._at.wWalkBikeSurfState] == RIDING else 1)
        if beats > 1:
            yield held[beats * BEAT - 2]
        for _ in range(8 * BEAT):
            if not memory[self._at.wWalkCounter]:
                break
            yield held[1]

    def _ahead(self, direction: Direction) -> tuple[int, int]:
        dx, dy = direction.offset
        return self._memory[self._at.wXCoord] + dx, self._memory[self._at.wYCoord] + dy

    def _facing(self) -> Direction:
        return FACINGS[self._memory[self._at.wSpritePlayerStateData1FacingDirection] & 12]

    def face(self, direction: Direction) -> Routine[bool]:
        """Turns on the spot, by a short press from a standstill. False if that did not happen."""
        memory, start = self._memory, self._reader.snapshot().position
        if self._facing() is not direction:
            yield from self.idle(2 * BEAT)
            for _ in range(BUMP * BEAT):
                yield _HOLD[direction][1]
                if memory[self._at.wPlayerMovingDirection]:
                    break
        for _ in range(BUMP * BEAT):
            yield from self.idle(1)
            if self._reader.mode() is Mode.FREE and not memory[self._at.wPlayerMovingDirection]:
                break
        now = self._reader.snapshot()
        return now.mode is Mode.FREE and now.position == start and now.facing is direction

    def interact(self, direction: Direction) -> Routine[None]:
        if not (yield from self.face(direction)):
            return
        ahead = self._reader.snapshot().position.ahead(direction)
        yield from self._pad.tap("a")
        for _ in range(4 * BUMP):
            yield wait(1)
            if self._reader.mode() is not Mode.FREE:
                break
        # The game keeps no note of who speaks for these.
        for thing in self._atlas.areas[ahead.area].things:
            if thing.position == ahead and thing.kind in _UNSEEN and not thing.solid:
                self._reader.transcript.speaker = thing.id

"""The player's position and what stands around it, from Red's memory."""

from ....bridge.controls import Direction
from ....bridge.facts import Facts, gone
from ....bridge.game import Memory
from ....bridge.geography import Grid, Position
from ...pokemon.maps import FACINGS, MARGIN
from ...pokemon.surroundings import Surroundings
from ..rom.places import AREA_IDS
from ..rom.world import World

_START = Position("home-2f", 3, 6)
_SPRITE_RECORD = 16


class RedSurroundings(Surroundings):
    """Red's `Surroundings`."""

    def __init__(self, world: World, memory: Memory) -> None:
        self._world, self._at = world, world.rom.at
        super().__init__(world.atlas, memory, self._at.wOverworldMap, _START, Direction.UP)
        # By map: each sprite's thing, the fact that it has gone, and the address of its coordinates.
        self._sprites = {
            number: [
                (thing, gone(thing), self._at.wSprite01StateData2MapY + place * _SPRITE_RECORD)
                for place, thing in enumerate(things)
            ]
            for number, things in world.objects.sprites.items()
        }

    def _named(self) -> tuple[Position, Grid] | None:
        memory, at = self._memory, self._at
        if (number := memory[at.wCurMap]) not in AREA_IDS:
            return None
        return Position(AREA_IDS[number], memory[at.wXCoord], memory[at.wYCoord]), self._world.maps[
            number
        ].blocks

    def look(self, facts: Facts) -> None:
        """Reads memory anew. `facts` say who has gone. What has not changed stays the same object."""
        memory, at = self._memory, self._at
        number = memory[at.wCurMap]
        if number not in AREA_IDS:
            return
        area = AREA_IDS[number]
        self.position = Position(area, memory[at.wXCoord], memory[at.wYCoord])
        self.facing = FACINGS[memory[at.wSpritePlayerStateData1FacingDirection] & 12]
        actors = {
            thing: (memory[slot + 1] - MARGIN, memory[slot] - MARGIN)
            for thing, absent, slot in self._sprites[number]
            if absent not in facts
        }
        if actors != self.actors:
            self.actors = actors
        altered = self._redrawn(self._world.maps[number].blocks, self._trees[area])
        if altered != self.altered:
            self.altered = altered

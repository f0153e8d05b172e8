"""The player's position and what stands around it, from Crystal's memory."""

import struct
from collections.abc import Iterator
from typing import Any

from ....bridge.controls import Direction
from ....bridge.facts import Facts, aside, gone
from ....bridge.game import Memory
from ....bridge.geography import Cell, Grid, Position, Thing
from ...pokemon.maps import FACINGS, MARGIN
from ...pokemon.surroundings import Surroundings
from .. import addresses as at
from ..rom.mechanisms import IN_THE_WAY
from ..rom.places import AREA_IDS
from ..rom.things import BIRD_SLOT, PERCHES
from ..rom.world import World
from .memory import Ram

LOADED_RECORD, LOADED_CELL, NOT_LOADED = 40, 16, 0xFF  # of the sprites near the screen
MOST_LOADED = 13  # of which the player is the first
_LOADED = struct.Struct("B15x4B20x")
_SLOT = struct.Struct("Bx2B12x")  # of any sprite on the map: where it is loaded, y and x
_START = Position("home-2f", 3, 3)


def nearby_steps(ram: Ram) -> list[tuple[Cell, Cell]]:
    """For each person near the screen, the cell that they are going to and the one that they are leaving."""
    records = ram.read(at.wObjectStructs + LOADED_RECORD, LOADED_RECORD * (MOST_LOADED - 1))
    return [
        ((x - MARGIN, y - MARGIN), (was_x - MARGIN, was_y - MARGIN))
        for is_drawn, x, y, was_x, was_y in _LOADED.iter_unpack(records)
        if is_drawn
    ]


class CrystalSurroundings(Surroundings):
    """Crystal's `Surroundings`, which also note who has gone from the area and what was pushed aside."""

    def __init__(self, world: World, memory: Memory) -> None:
        super().__init__(world.atlas, memory, at.wOverworldMapBlocks, _START, Direction.DOWN)
        self._world, self._ram = world, Ram(memory)
        self._whirlpools: dict[str, dict[Cell, str]] = {area: {} for area in world.maps}
        for thing in world.objects.whirlpools:
            self._whirlpools[thing.position.area][thing.position.cell] = thing.id
        self.seen: Facts | None = None  # what is gone from this area, or pushed aside

    def area(self) -> str | None:
        """The area that memory names at this moment, which may be ahead of `position`."""
        return AREA_IDS.get((self._ram[at.wMapGroup], self._ram[at.wMapNumber]))

    def _named(self) -> tuple[Position, Grid] | None:
        if (area := self.area()) is None:
            return None
        return Position(area, self._ram[at.wXCoord], self._ram[at.wYCoord]), self._world.maps[area].blocks

    def _sprites(self, area: str) -> Iterator[tuple[Thing, Cell | None]]:
        ram, things = self._ram, self._world.objects.slots[area]
        masks = ram.read(at.wObjectMasks + 1, len(things))
        slots = _SLOT.iter_unpack(ram.read(at.wMap1Object, _SLOT.size * len(things)))
        for thing, masked, (loaded, y, x) in zip(things, masks, slots, strict=True):
            if loaded != NOT_LOADED:
                x, y = ram.read(at.wObjectStructs + LOADED_RECORD * loaded + LOADED_CELL, 2)
            yield thing, None if masked else (x - MARGIN, y - MARGIN)

    def taken_cells(self) -> set[Cell]:
        """Where the people near the screen stand, on any map."""
        return {going for going, _ in nearby_steps(self._ram)}

    def look(self) -> None:
        """Reads memory anew. What has not changed stays the same object."""
        ram = self._ram
        if (area := self.area()) is None:
            return
        self.position = Position(area, ram[at.wXCoord], ram[at.wYCoord])
        self.facing = FACINGS[ram[at.wPlayerDirection] & 12]
        actors, seen, known = {}, set(), self._world.atlas.things
        for slot, (thing, cell) in enumerate(self._sprites(area)):
            if cell is None:
                seen.add(gone(thing.id))
            elif (area, slot) == BIRD_SLOT:
                actors[PERCHES[max(1, ram[at.wFarfetchdPosition]) - 1]] = cell
            elif thing.solid and thing.id in known:
                actors[thing.id] = cell
                if IN_THE_WAY.get(thing.id) == (area, *cell):
                    seen.add(aside(thing.id))
        blocks, whirlpools = self._world.maps[area].blocks, self._whirlpools[area]
        seen.update(gone(whirlpools[cell]) for cell in self._redrawn(blocks, whirlpools))
        altered = self._redrawn(blocks, self._trees[area])
        self.actors = self.actors if actors == self.actors else actors
        self.altered = self.altered if altered == self.altered else altered
        self.seen = frozenset(seen)

    def state(self) -> dict[str, Any]:
        return {**super().state(), "seen": None if self.seen is None else sorted(self.seen)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.seen = None if state["seen"] is None else frozenset(state["seen"])

"""Where the player is, and what stands around. It is only read while memory can be trusted."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ....bridge.controls import Direction
from ....bridge.facts import Facts, aside, gone
from ....bridge.geography import Cell, Position, Thing, Tile
from .. import addresses as at
from ..rom.maps import MARGIN
from ..rom.mechanisms import IN_THE_WAY
from ..rom.places import AREA_IDS
from ..rom.terrain import FACINGS
from ..rom.things import BIRD_SLOT, PERCHES
from ..rom.world import World
from .memory import Ram

LOADED_RECORD, LOADED_CELL, NOT_LOADED = 40, 16, 0xFF  # of the sprites near the screen
_SLOT = struct.Struct("Bx2B12x")  # of any sprite on the map: where it is loaded, y and x
_BORDER = 3  # blocks around the game's copy of the map
_START = Position("home-2f", 3, 3)


class CrystalSurroundings:
    def __init__(self, world: World, ram: Ram) -> None:
        self._world, self._ram = world, ram
        self._trees = {
            area.id: [(x, y) for y, x in np.argwhere(area.tiles == Tile.OBSTACLE).tolist()]
            for area in world.atlas.areas.values()
        }
        self._whirlpools: dict[str, dict[Cell, str]] = {area: {} for area in world.maps}
        for thing in world.objects.whirlpools:
            self._whirlpools[thing.position.area][thing.position.cell] = thing.id
        self.position, self.facing = _START, Direction.DOWN
        self.actors: Mapping[str, Cell] = {}
        self.altered: Mapping[Cell, Tile] = {}
        self.seen: Facts | None = None  # what is gone from this area, or pushed aside

    def area(self) -> str | None:
        """As memory has it at this moment."""
        return AREA_IDS.get((self._ram[at.wMapGroup], self._ram[at.wMapNumber]))

    def _sprites(self, area: str) -> Iterator[tuple[Thing, Cell | None]]:
        ram, things = self._ram, self._world.objects.slots[area]
        masks = ram.read(at.wObjectMasks + 1, len(things))
        slots = _SLOT.iter_unpack(ram.read(at.wMap1Object, _SLOT.size * len(things)))
        for thing, masked, (loaded, y, x) in zip(things, masks, slots, strict=True):
            if loaded != NOT_LOADED:
                x, y = ram.read(at.wObjectStructs + LOADED_RECORD * loaded + LOADED_CELL, 2)
            yield thing, None if masked else (x - MARGIN, y - MARGIN)

    def _redrawn(self, area: str, cells: Iterable[Cell]) -> list[Cell]:
        blocks = self._world.maps[area].blocks
        stride = blocks.shape[1] + 2 * _BORDER
        corner = at.wOverworldMapBlocks + _BORDER * (stride + 1)
        return [
            (x, y) for x, y in cells if self._ram[corner + y // 2 * stride + x // 2] != blocks[y // 2, x // 2]
        ]

    def look(self) -> None:
        ram = self._ram
        if (area := self.area()) is None:
            return
        self.position = Position(area, ram[at.wXCoord], ram[at.wYCoord])
        self.facing = FACINGS[ram[at.wPlayerDirection] >> 2 & 3]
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
        seen.update(
            gone(self._whirlpools[area][cell]) for cell in self._redrawn(area, self._whirlpools[area])
        )
        altered = dict.fromkeys(self._redrawn(area, self._trees[area]), Tile.FLOOR)
        self.actors = self.actors if actors == self.actors else actors
        self.altered = self.altered if altered == self.altered else altered
        self.seen = frozenset(seen)

    def state(self) -> dict[str, Any]:
        return {
            "position": list(self.position),
            "facing": int(self.facing),
            "actors": {thing: list(cell) for thing, cell in self.actors.items()},
            "altered": [list(cell) for cell in self.altered],
            "seen": None if self.seen is None else sorted(self.seen),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.position, self.facing = Position(*state["position"]), Direction(state["facing"])
        self.actors = {thing: (x, y) for thing, (x, y) in state["actors"].items()}
        self.altered = dict.fromkeys(state["altered"], Tile.FLOOR)
        self.seen = None if state["seen"] is None else frozenset(state["seen"])

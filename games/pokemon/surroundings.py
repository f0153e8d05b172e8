"""The player's position, and what stands around it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ...bridge.controls import Direction
from ...bridge.game import Memory
from ...bridge.geography import Atlas, Cell, Grid, Position, Tile

_BORDER = 3  # blocks around the game's copy of the map
_UNCHANGED = 0.85  # the share of a map's blocks that no script redraws


class Surroundings(ABC):
    """The last reliable reading of the player's position, the people nearby and the trees that were cut.

    Memory holds garbage during a map change, so a subclass reads these only when its reader says so.
    `map_copy` is the address of the game's own copy of the current map.
    """

    def __init__(
        self, atlas: Atlas, memory: Memory, map_copy: int, start: Position, facing: Direction
    ) -> None:
        self._memory, self._map_copy = memory, map_copy
        self._trees = {
            area.id: [(x, y) for y, x in np.argwhere(area.tiles == Tile.OBSTACLE).tolist()]
            for area in atlas.areas.values()
        }
        self.position, self.facing = start, facing
        self.actors: Mapping[str, Cell] = {}
        self.altered: Mapping[Cell, Tile] = {}

    @abstractmethod
    def _named(self) -> tuple[Position, Grid] | None:
        """The position that memory names at this moment, and the blocks of that map."""

    def locate(self, in_battle: bool) -> Position | None:
        """Memory names the next map while the last is fading out, so the game's copy must agree.

        A battle keeps its pictures in that copy.
        """
        if (named := self._named()) is None:
            return None
        position, blocks = named
        rows, columns = (size + 2 * _BORDER for size in blocks.shape)
        copy = np.reshape(self._memory[self._map_copy : self._map_copy + rows * columns], (rows, columns))
        is_loaded = np.mean(copy[_BORDER:-_BORDER, _BORDER:-_BORDER] == blocks) >= _UNCHANGED
        return position if is_loaded or in_battle else None

    def _redrawn(self, blocks: Grid, cells: Iterable[Cell]) -> dict[Cell, Tile]:
        """Those of the cells whose block in memory is no longer the cartridge's. Each is now floor."""
        memory, stride = self._memory, blocks.shape[1] + 2 * _BORDER
        corner = self._map_copy + _BORDER * (stride + 1)
        return {
            (x, y): Tile.FLOOR
            for x, y in cells
            if memory[corner + y // 2 * stride + x // 2] != blocks.item(y // 2, x // 2)
        }

    def state(self) -> dict[str, Any]:
        return {
            "position": list(self.position),
            "facing": int(self.facing),
            "actors": {thing: list(cell) for thing, cell in self.actors.items()},
            "altered": [list(cell) for cell in self.altered],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.position, self.facing = Position(*state["position"]), Direction(state["facing"])
        self.actors = {thing: (x, y) for thing, (x, y) in state["actors"].items()}
        self.altered = dict.fromkeys([(x, y) for x, y in state["altered"]], Tile.FLOOR)

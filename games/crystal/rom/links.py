"""The ways from one map to another, and up and down falling water."""

from collections.abc import Iterator

import numpy as np

from ....bridge.controls import Direction
from ....bridge.facts import Ability, Condition, can
from ....bridge.geography import Cell, Grid, Link, LinkKind, Operation, Position, Tile
from ...banks import Image
from ...pokemon.maps import edge_crossings
from ...pokemon.text import END
from .. import addresses as at
from ..story.flags import lift_at
from .maps import Connection, RawMap, Warp
from .mechanisms import Variant, negated
from .places import AREA_IDS, MapNumber
from .scripts import Op, commands, first
from .terrain import DOORWAYS, FALLS, MATS, WARPS, role_table
from .text import decode

LIFT = "goldenrod-store-lift"
_FLOORS = 16
_OPEN = (Tile.FLOOR, Tile.GRASS, Tile.WATER)


def floor_names(rom: Image) -> list[str]:
    return [decode(rom.until(rom.follow(at.ElevatorFloorNames + 2 * n), END)) for n in range(_FLOORS)]


class LinkBuilder:
    """Finds a map's `Link`s: warps, the lift, edges and waterfalls."""

    def __init__(
        self, rom: Image, maps: dict[str, RawMap], roles: dict[str, Grid], variants: dict[str, list[Variant]]
    ) -> None:
        self._rom, self._maps, self._roles, self._variants = rom, maps, roles, variants
        self._table = role_table(rom)

    def _warping(self, raw: RawMap, cell: Cell) -> tuple[int, Condition] | None:
        """A warp only works on certain ground: that code, and when the cell has it."""
        drawn = int(raw.ground[cell[::-1]])
        for variant in self._variants[raw.id]:
            if variant.cell == cell and (variant.code in WARPS) != (drawn in WARPS):
                warping, idle = (drawn, variant.code) if drawn in WARPS else (variant.code, drawn)
                if self._table[idle] == Tile.WALL:  # it is a door too, which keeps the player off it
                    return warping, ()
                return warping, negated(variant.when) if drawn in WARPS else variant.when
        return (drawn, ()) if drawn in WARPS else None

    def _arrival(self, number: MapNumber, warp: int) -> Position | None:
        if (raw := self._maps.get(AREA_IDS.get(number, ""))) is None or not 0 < warp <= len(raw.warps):
            return None
        x, y = cell = raw.warps[warp - 1].cell
        code, _ = self._warping(raw, cell) or (0, ())
        return Position(raw.id, x, y + (code in DOORWAYS))

    def _warp(self, raw: RawMap, warp: Warp) -> Iterator[Link]:
        if not raw.contains(warp.cell) or (warping := self._warping(raw, warp.cell)) is None:
            return
        push = MATS.get(warping[0])
        if raw.id == LIFT:
            yield from self._floors(raw, warp.cell, push)
        elif target := self._arrival(warp.to_map, warp.to_warp):
            yield Link(warp.cell, target, push=push, needs=warping[1])
        elif push is None:  # it leads out of the atlas
            self._roles[raw.id][warp.cell[::-1]] = Tile.WALL

    def _floors(self, raw: RawMap, cell: Cell, push: Direction | None) -> Iterator[Link]:
        panel, names = first(commands(self._rom, raw.fixtures[0].script), Op.LIFT), floor_names(self._rom)
        assert panel is not None
        for floor, warp, group, place in self._rom.rows(panel.target + 1, 4):
            if target := self._arrival((group, place), warp):
                choice = Operation(f"{LIFT}/panel", (lift_at(target.area),), (names[floor],))
                yield Link(cell, target, push=push, prepare=choice)

    def _edge(self, raw: RawMap, connection: Connection) -> Iterator[Link]:
        direction, number, shift = connection
        if (other := self._maps.get(AREA_IDS.get(number, ""))) is None:
            return
        here, there = self._roles[raw.id], self._roles[other.id]
        for cell, target in edge_crossings(here, direction, shift):
            if (
                not other.contains(target)
                or here[cell[::-1]] not in _OPEN
                or there[target[::-1]] not in _OPEN
            ):
                continue
            if there[target[::-1]] != Tile.WATER or here[cell[::-1]] == Tile.WATER:
                yield Link(cell, Position(other.id, *target), LinkKind.EDGE, direction)

    def _falls(self, raw: RawMap) -> Iterator[Link]:
        falling, roles = np.isin(raw.ground, FALLS), self._roles[raw.id]
        for y, x in np.argwhere(falling[1:] & ~falling[:-1]).tolist():
            foot = y + 1 + int(falling[y + 1 :, x].argmin())
            if roles[y, x] == roles[foot, x] == Tile.WATER:
                yield Link((x, y), Position(raw.id, x, foot), LinkKind.SLIDE, Direction.DOWN)
                top, needs = Position(raw.id, x, y), (can(Ability.CLIMB),)
                yield Link((x, foot), top, LinkKind.SLIDE, Direction.UP, needs, ability=Ability.CLIMB)

    def links(self, raw: RawMap) -> tuple[Link, ...]:
        # The game takes the first warp that it finds on a cell.
        warps = {warp.cell: warp for warp in reversed(raw.warps)}
        return (
            *(link for warp in reversed(warps.values()) for link in self._warp(raw, warp)),
            *(link for connection in raw.connections for link in self._edge(raw, connection)),
            *self._falls(raw),
        )

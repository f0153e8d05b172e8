"""The ways from one place to another that are not plain steps."""

from collections.abc import Iterator
from dataclasses import replace

from ....bridge.controls import Direction
from ....bridge.facts import has
from ....bridge.geography import Cell, Grid, Link, LinkKind, Operation, Position, Tile, ledge
from ...pokemon.maps import edge_crossings
from ..story.flags import lift_at
from .image import Rom
from .items import floor_names
from .maps import RawMap, TilesetId, Warp
from .mechanisms import SEAFOAM_HOLES
from .places import AREA_IDS
from .rulebook import RedRulebook

LIFT_KEY, BACK_OUTSIDE = 0x4A, 0xFF
_GROUND = (Tile.FLOOR, Tile.GRASS)
_CARPET_ORDER = (Direction.DOWN, Direction.UP, Direction.LEFT, Direction.RIGHT)
_CARPET_LOOKS = (TilesetId.OVERWORLD, TilesetId.SHIP, TilesetId.PORT, TilesetId.PLATEAU)
_CARPET_AREAS = ("rocket-hideout-b1f", "rocket-hideout-b2f", "rocket-hideout-b4f", "rock-tunnel-1f")
_PAD = {0x10: Direction.RIGHT, 0x20: Direction.LEFT, 0x40: Direction.UP, 0x80: Direction.DOWN}
LEAGUE = (
    "indigo-plateau-lobby",
    "loreleis-room",
    "brunos-room",
    "agathas-room",
    "lances-room",
    "champions-room",
)

LIFTS = ("celadon-mart-elevator", "rocket-hideout-elevator", "silph-co-elevator")
# In the order of the cartridge's table of landings.
_HOLES = (
    *((f"seafoam-islands-{floor}", cell) for floor, cells in SEAFOAM_HOLES.items() for cell in cells),
    ("victory-road-3f", (23, 15)),
    *(("pokemon-mansion-3f", (x, 14)) for x in (16, 17, 19)),
)
# Until both holes of a floor are filled, a current takes whoever comes to these cells somewhere else.
_SHORE = Position("seafoam-islands-b4f", 20, 15)
_CURRENTS = {
    Position("seafoam-islands-b3f", 15, 8): ("b2f", _SHORE),
    Position("seafoam-islands-b3f", 18, 7): ("b2f", _SHORE),
    Position("seafoam-islands-b3f", 19, 7): ("b2f", _SHORE),
    Position("seafoam-islands-b4f", 20, 16): ("b2f", _SHORE),
    Position("seafoam-islands-b4f", 21, 16): ("b2f", _SHORE._replace(x=21)),
    Position("seafoam-islands-b4f", 4, 14): ("b3f", Position("seafoam-islands-b4f", 7, 10)),
    Position("seafoam-islands-b4f", 5, 14): ("b3f", Position("seafoam-islands-b4f", 7, 10)),
}


def _carried(link: Link, reaches: Position) -> Iterator[Link]:
    """The link as it is while the current at `reaches` runs."""
    floor, end = _CURRENTS[reaches]
    first, second = (f"seafoam-{floor}-hole-{hole}-filled" for hole in (1, 2))
    yield replace(link, target=end, needs=(f"!{first}",))
    yield replace(link, target=end, needs=(first, f"!{second}"))


class LinkBuilder:
    """Finds a map's `Link`s: warps, lifts, edges, spinners, holes and currents."""

    def __init__(self, rom: Rom, maps: dict[int, RawMap], roles: dict[int, Grid], rules: RedRulebook) -> None:
        self._rom, self._maps, self._roles, self._rules = rom, maps, roles, rules
        self._at = at = rom.at
        floors = (at.CeladonMartElevatorFloors, at.RocketHideoutElevatorFloors, at.SilphCoElevatorFloors)
        stops = (at.CeladonMartElevatorWarpMaps, at.RocketHideoutElevatorWarpMaps, at.SilphCoElevatorWarpMaps)
        self._lift_tables = dict[str, tuple[int, int]](
            zip(LIFTS, zip(floors, stops, strict=True), strict=True)
        )
        self._spinner_tables = {
            "rocket-hideout-b2f": at.RocketHideout2ArrowTilePlayerMovement,
            "rocket-hideout-b3f": at.RocketHideout3ArrowTilePlayerMovement,
            "viridian-gym": at.ViridianGymArrowTilePlayerMovement,
        }

    def links(self, raw: RawMap) -> tuple[Link, ...]:
        warps = self._lift(raw) if raw.id in LIFTS else self._warps(raw)
        return (*warps, *self._edges(raw), *self._spinners(raw), *self._holes(raw), *self._currents(raw))

    def _arrival(self, to_map: int, to_warp: int) -> Position:
        warps = self._maps[to_map].warps
        # A lift has one warp for each tile of its door, however many lead into it.
        return Position(AREA_IDS[to_map], *warps[min(to_warp, len(warps) - 1)].cell)

    def _outside(self, raw: RawMap, warp: Warp) -> int | None:
        """The outdoor map that a door leads back to: the one whose own door comes out nearest to it."""

        def gap(other: RawMap) -> int:
            back = other.warps[warp.to_warp]
            if back.to_map != raw.number:
                return 1000
            x, y = raw.warps[back.to_warp].cell
            return abs(x - warp.cell[0]) + abs(y - warp.cell[1])

        entries = [
            other
            for other in self._maps.values()
            if other.outdoors
            and warp.to_warp < len(other.warps)
            and any(door.to_map == raw.number for door in other.warps)
        ]
        return min(entries, key=gap).number if entries else None

    def _triggers(self, raw: RawMap, cell: Cell) -> Iterator[tuple[Cell, Direction | None]]:
        """Where to stand and which way to walk to use the warp on a cell; no way, if stepping on it does."""
        rom, look = self._rom, raw.tileset.number
        at_once = rom.by_tileset(self._at.DoorTileIDPointers, look) + rom.until(
            rom.follow(self._at.WarpTileIDPointers + 2 * look)
        )
        if raw.tile(cell) in at_once:
            yield cell, None
            return
        carpeted = (look in _CARPET_LOOKS or raw.id in _CARPET_AREAS) and raw.id != "ss-anne-3f"
        here = Position(raw.id, *cell)
        for place, direction in enumerate(_CARPET_ORDER):
            ahead, behind = here.ahead(direction).cell, here.ahead(direction, -1).cell
            carpets = rom.until(rom.follow(self._at.WarpTileListPointers + 2 * place))
            if not (raw.tile(ahead) in carpets if carpeted else not raw.contains(ahead)):
                continue
            afloat = self._roles[raw.number][cell[1], cell[0]] == Tile.WATER
            if raw.tile(ahead) not in raw.tileset.passable and not afloat:
                yield cell, direction
            elif raw.contains(behind) and raw.tile(cell) in (*raw.tileset.passable, raw.tile(behind)):
                # With nothing to bump into, the warp only takes someone who walks onto it.
                yield behind, direction

    def _warps(self, raw: RawMap) -> Iterator[Link]:
        for warp in raw.warps:
            to_map = self._outside(raw, warp) if warp.to_map == BACK_OUTSIDE else warp.to_map
            if to_map is None or to_map not in self._maps:
                continue
            target = self._arrival(to_map, warp.to_warp)
            if {raw.id, target.area} <= set(LEAGUE) and LEAGUE.index(target.area) < LEAGUE.index(raw.id):
                continue  # the League lets nobody turn back
            for cell, push in self._triggers(raw, warp.cell):
                yield Link(cell, target, push=push)

    def _lift(self, raw: RawMap) -> Iterator[Link]:
        floors, stops = self._lift_tables[raw.id]
        names = floor_names(self._rom)
        needs = (has(self._rules.item_by_number[LIFT_KEY].name),) if raw.id.startswith("rocket") else ()
        for place, floor in enumerate(self._rom.until(floors + 1)):
            to_warp, to_map = self._rom.read(stops + 2 * place, 2)
            target = self._arrival(to_map, to_warp)
            choose = Operation(f"{raw.id}/panel", (lift_at(raw.id, target.area),), (names[floor],), needs)
            for warp in raw.warps:
                for cell, push in self._triggers(raw, warp.cell):
                    yield Link(cell, target, push=push, prepare=choose)

    def _edges(self, raw: RawMap) -> Iterator[Link]:
        roles = self._roles[raw.number]
        for direction, to_map, shift in raw.connections:
            for cell, (x, y) in edge_crossings(roles, direction, shift):
                landing = x % 256, y % 256  # the shift is a byte
                if not self._maps[to_map].contains(landing):
                    continue
                here, there = roles[cell[1], cell[0]], self._roles[to_map][landing[1], landing[0]]
                if here == ledge(direction):
                    cell = Position(raw.id, *cell).ahead(direction, -1).cell
                elif here not in (*_GROUND, Tile.WATER):
                    continue
                if there in _GROUND or here == there == Tile.WATER:
                    yield Link(cell, Position(AREA_IDS[to_map], *landing), LinkKind.EDGE, direction)

    def _spinners(self, raw: RawMap) -> Iterator[Link]:
        if raw.id not in self._spinner_tables:
            return
        table, ends = self._spinner_tables[raw.id], {}
        for place, row in enumerate(self._rom.rows(table, 4)):
            end = start = Position(raw.id, row[1], row[0])
            for pad, count in self._rom.rows(self._rom.follow(table + 4 * place + 2), 2):
                end = end.ahead(_PAD[pad], count)
            ends[start] = end
        for start, end in ends.items():
            while end in ends:
                end = ends[end]
            yield Link(start.cell, end, LinkKind.SLIDE)

    def _holes(self, raw: RawMap) -> Iterator[Link]:
        for place, (area, cell) in enumerate(_HOLES):
            if area != raw.id:
                continue
            y, x = self._rom.read(self._at.DungeonWarpData + 6 * place + 2, 2)
            link = Link(cell, Position(AREA_IDS[self._rom.image[self._at.DungeonWarpList + 2 * place]], x, y))
            if link.target in _CURRENTS:
                yield from _carried(link, link.target)
                floor = _CURRENTS[link.target][0]
                link = replace(link, needs=tuple(f"seafoam-{floor}-hole-{hole}-filled" for hole in (1, 2)))
            yield link

    def _currents(self, raw: RawMap) -> Iterator[Link]:
        for start in _CURRENTS:
            if start.area == raw.id and start.y in (8, 16):  # the others only catch those who fall in
                yield from _carried(Link(start.cell, start, LinkKind.SLIDE), start)

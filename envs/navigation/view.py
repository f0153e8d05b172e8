"""What a navigation policy is shown."""

from dataclasses import dataclass

from ...bridge.geography import Cell, Grid

WINDOW = 15  # tiles a side


@dataclass(frozen=True)
class View:
    """A walker's input: a window of tiles, the people in it, the player and the waypoint.

    It holds no path and no next direction. The window is centred on the player when a waypoint is set, and
    stays put until the next one. Grids are WINDOW x WINDOW, and cells count from the window's corner.
    """

    tiles: Grid  # only WALL, FLOOR, GRASS and ledges: whatever must not be stepped on is a wall
    fences: Grid  # a bit for each direction in which a cell cannot be left, as in Area.fences
    people: Grid  # 1 where someone stands
    player: Cell
    waypoint: Cell

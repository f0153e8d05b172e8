"""What both games' maps have in common. A map is a grid of blocks, and a block is two by two cells."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from ...bridge.controls import Direction
from ...bridge.geography import Cell, Grid, Sight

# By bits 2 and 3 of a sprite's direction byte.
FACINGS = {0: Direction.DOWN, 4: Direction.UP, 8: Direction.LEFT, 12: Direction.RIGHT}
MARGIN = 4  # the game counts people's cells from this far outside the map


def blocks_to_cells(blocks: Grid, by_block: Grid) -> Grid:
    """A value for each cell of a map, from a table that is indexed [block, y, x]."""
    height, width = blocks.shape
    return by_block[blocks].transpose(0, 2, 1, 3).reshape(2 * height, 2 * width)


def edge_crossings(grid: Grid, side: Direction, shift: Cell) -> list[tuple[Cell, Cell]]:
    """Each cell on one side of a map, with the cell of the connected map that a step outwards leads to.

    Along the side, `shift` is added to the position. Across it, `shift` is the new position.
    """
    (height, width), (shift_x, shift_y) = grid.shape, shift
    if side in (Direction.UP, Direction.DOWN):
        row = 0 if side is Direction.UP else height - 1
        return [((x, row), (x + shift_x, shift_y)) for x in range(width)]
    column = 0 if side is Direction.LEFT else width - 1
    return [((column, y), (shift_x, y + shift_y)) for y in range(height)]


def sight_of(steps: int, facing: int) -> Sight | None:
    """A trainer's sight. `facing` counts down, up, left and right from 0; any other value turns about."""
    directions = (FACINGS[4 * facing],) if 4 * facing in FACINGS else tuple(Direction)
    return Sight(steps, directions) if steps else None


def thing_ids(area: str, labels: Sequence[str]) -> list[str]:
    """`area/label` for each label. Those that occur more than once are numbered from 1."""
    totals, seen, ids = Counter(labels), Counter[str](), []
    for label in labels:
        seen[label] += 1
        ids.append(f"{area}/{label}-{seen[label]}" if totals[label] > 1 else f"{area}/{label}")
    return ids


def title_of(area: str, possessives: Container[str], spellings: Mapping[str, str]) -> str:
    """An area's id as a name: `oaks-lab` is "Oak's Lab" if `oaks` is among the possessives."""
    return " ".join(
        f"{word[:-1].title()}'s" if word in possessives else spellings.get(word, word.title())
        for word in area.split("-")
    )

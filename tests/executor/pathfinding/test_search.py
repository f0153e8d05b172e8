"""Route and boulder search against plain breadth-first search, on random grids."""

import random
from collections import deque

import numpy as np
import pytest
from drawn_world import area, atlas
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.geography import Position, Tile
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.bridge.subgoals import GoTo
from tallgrass.executor.pathfinding.boulders import find_pushes, make_floor
from tallgrass.executor.pathfinding.router import Router


def drawing(rng, size, glyphs):
    return " ".join("".join(rng.choice(glyphs) for _ in range(size)) for _ in range(size))


def ahead(cell, direction, steps=1):
    return cell[0] + steps * direction.offset[0], cell[1] + steps * direction.offset[1]


@pytest.mark.parametrize("seed", range(25))
def test_the_survey_reaches_what_walking_reaches(seed):
    rng = random.Random(seed)
    place = area("a", drawing(rng, 9, "......##v"))
    place.tiles[0, 0] = Tile.FLOOR
    place.fences[:] = [[rng.choice([0] * 12 + [1, 2, 4, 8]) for _ in range(9)] for _ in range(9)]
    tiles = {(x, y): tile for (y, x), tile in np.ndenumerate(place.tiles)}
    reached, queue = {(0, 0)}, deque([(0, 0)])
    while queue:
        here = queue.popleft()
        for way in Direction:
            hop = way is Direction.DOWN and tiles.get(ahead(here, way)) == Tile.LEDGE_DOWN
            end = ahead(here, way, 1 + hop)
            if (
                not place.fences[here[1], here[0]] >> way & 1
                and tiles.get(end) == Tile.FLOOR
                and end not in reached
            ):
                reached.add(end)
                queue.append(end)
    reach = Router(atlas(place)).survey(Snapshot(Mode.FREE, Position("a", 0, 0)))
    assert {cell for cell in tiles if reach.to_position(Position("a", *cell)) is not None} == reached


def fewest_pushes(floor, player, boulder, plate):
    seen, queue = set(), deque([(player, boulder, 0)])
    while queue:
        player, boulder, pushes = queue.popleft()
        if boulder == plate:
            return pushes
        if (player, boulder) in seen:
            continue
        seen.add((player, boulder))
        for way in Direction:
            if ahead(player, way) == boulder:
                if ahead(boulder, way) in floor:
                    queue.append((player, ahead(boulder, way), pushes + 1))
            elif ahead(player, way) in floor:
                queue.appendleft((ahead(player, way), boulder, pushes))
    return None


def test_boulder_search_finds_the_fewest_pushes():
    solved = 0
    for seed in range(150):
        rng = random.Random(seed)
        place = area("a", drawing(rng, 7, ".....#"))
        ground = place.tiles == Tile.FLOOR
        floor = [(int(x), int(y)) for y, x in np.argwhere(ground)]
        player, boulder, plate = rng.sample(floor, 3)
        pushes = find_pushes(make_floor(ground, place.fences), player, {"rock": boulder}, "rock", plate)
        assert (pushes and len(pushes)) == fewest_pushes(floor, player, boulder, plate)
        for stand, way in pushes or ():
            assert ahead(stand, way) == boulder
            boulder = ahead(boulder, way)
        solved += boulder == plate
    assert 20 < solved < 140


def test_another_boulder_is_moved_aside():
    narrow = area("a", "###.## ...... ...... ###.##")
    floor = make_floor(narrow.tiles == Tile.FLOOR, narrow.fences)
    pushes = find_pushes(floor, (0, 2), {"rock": (1, 2), "other": (3, 2)}, "rock", (5, 2))
    assert [way for _, way in pushes].count(Direction.RIGHT) == 4 and len(pushes) == 5


def test_the_survey_gives_the_path_to_a_goal_and_the_steps_to_it_from_elsewhere():
    reach = Router(atlas(area("a", "..... #.###"))).survey(Snapshot(Mode.FREE, Position("a", 0, 0)))
    goal = GoTo(area="a", cell=(4, 0))
    assert reach.path(goal) == [Position("a", x, 0) for x in range(5)]
    assert (reach.onward(Position("a", 1, 1), goal), reach.onward(Position("a", 0, 1), goal)) == (4, None)


@pytest.mark.parametrize("seed", range(3))
def test_a_route_is_the_same_however_far_the_search_had_gone(seed):
    """A resumed run has not asked about the tiles that an unbroken one has."""
    place, goal = area("a", drawing(random.Random(seed), 120, ".......#")), [Position("a", 0, 0)]
    place.tiles[0], place.tiles[:, -1] = Tile.FLOOR, Tile.FLOOR
    near, far = Router(atlas(place)), Router(atlas(place))
    now = near.circumstances(Snapshot(Mode.FREE, goal[0]))
    assert far.cost_to_go(now, goal).cost(Position("a", 119, 119)) == 238
    for y, x in np.argwhere(place.tiles[:20, :20] == Tile.FLOOR).tolist():
        routes = [list(one.cost_to_go(now, goal).nodes(Position("a", x, y))) for one in (far, near)]
        assert routes[0] == routes[1]
        near._cached_search.cache_clear()

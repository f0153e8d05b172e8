"""The exploration policy for data collection: short random routes, with random presses mixed in.

It meets what a good player avoids: bumps, wrong turns, doors and back, A on nothing.
"""

from collections import deque
from collections.abc import Iterator, Sequence

from numpy.random import Generator

from ...bridge.controls import Direction
from ...bridge.geography import Area, Cell, Position, Tile
from ...bridge.snapshot import Snapshot
from ...envs.start_state_cache import StartState
from ...executor.pathfinding.interaction_tiles import tile_at
from ...world_model.data.kinds import Button, OutcomeKind
from ...world_model.data.stepping import LabelledStill, Stepper

MAX_CLIP_PRESSES = 100
MAX_ROUTE_STEPS = 14
EPSILON = 0.12  # the chance of any button in place of the intended one
TURN_BACK = 0.4  # after a door
GIVE_UP = 0.15  # a clip, at each press in a battle: battles would otherwise fill the data
#           up, down, left, right, A, B, Start
_RANDOM_BUTTON = (0.17, 0.17, 0.17, 0.17, 0.25, 0.04, 0.03)
_IN_TEXT = (0.03, 0.04, 0.03, 0.03, 0.32, 0.54, 0.01)


def noisy_play(
    stepper: Stepper, starts: Sequence[StartState], steps: int, rng: Generator
) -> Iterator[LabelledStill]:
    """Yields clips from random starts, with this many presses in all."""
    while steps:
        yield stepper.load(starts[int(rng.integers(len(starts)))])
        for observation in _clip(stepper, min(steps, MAX_CLIP_PRESSES), rng):
            steps -= 1
            yield observation


def _clip(stepper: Stepper, length: int, rng: Generator) -> Iterator[LabelledStill]:
    game, intended = stepper.session.game, deque[Button]()
    for _ in range(length):
        if not stepper.labeller.status.free:
            button = Button(rng.choice(len(_IN_TEXT), p=_IN_TEXT))
        elif rng.random() < EPSILON:
            button = Button(rng.choice(len(_RANDOM_BUTTON), p=_RANDOM_BUTTON))
            if button.direction is not None:
                intended.clear()
        else:
            now = game.snapshot()
            intended = intended or deque(_intention(game.atlas.areas[now.position.area], now, rng))
            button = intended.popleft()
        yield (observation := stepper.press(button))
        if observation.kind is OutcomeKind.FIGHTING and rng.random() < GIVE_UP:
            return
        if observation.kind > OutcomeKind.BLOCKED and observation.kind is not OutcomeKind.NOTHING:
            intended.clear()
        if observation.kind is OutcomeKind.DOOR and rng.random() < TURN_BACK:
            intended.append(Button(button ^ 1))


def _intention(area: Area, now: Snapshot, rng: Generator) -> list[Button]:
    """The presses of a short route: to a way out, to someone or something, or straight on."""
    draw = rng.random()
    if draw < 0.55:
        ways = _ways(area, now)
        if draw < 0.3:
            routes = [
                ways[link.cell] + ([] if link.push is None else [Button(link.push)])
                for link in area.links
                if link.cell in ways
            ]
        else:
            cells = [now.actors.get(thing.id, thing.position.cell) for thing in area.things]
            routes = [[*ways[cell], Button.A] for cell in cells if cell in ways]
        if routes := [route for route in routes if route]:
            return routes[rng.integers(len(routes))]
    return [Button(rng.integers(len(Direction)))] * int(rng.integers(1, 5))


def _ways(area: Area, now: Snapshot) -> dict[Cell, list[Button]]:
    """The presses that lead to each cell nearby, or up against it. Fences and ledges are ignored."""
    start, taken = now.position, set(now.actors.values())
    ways: dict[Cell, list[Button]] = {start.cell: []}
    frontier = deque[Position]([start])
    while frontier and len(way := ways[(here := frontier.popleft()).cell]) < MAX_ROUTE_STEPS:
        for direction in Direction:
            if (there := here.ahead(direction)).cell in ways:
                continue
            ways[there.cell] = [*way, Button(direction)]
            tile = tile_at(area, there)
            if tile == Tile.COUNTER:
                ways.setdefault(there.ahead(direction).cell, ways[there.cell])
            elif tile not in (Tile.WALL, Tile.WATER, Tile.OBSTACLE) and there.cell not in taken:
                frontier.append(there)
    return ways

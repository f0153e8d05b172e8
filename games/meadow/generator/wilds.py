"""Routes, groves and the cave, with their creatures, trainers and parcels."""

from dataclasses import dataclass

from ....bridge.controls import Direction
from ....bridge.geography import Cell
from . import indoors, outdoors, tables
from .cast import Cast
from .plot import Plot, Port, connect

GRASS_RATE, CAVE_RATE = 26, 10  # encounters in 256 steps
COMPASS = ("North", "South", "West", "East")


@dataclass
class Wilds:
    """The country around one town. Each new area is added to `plots`."""

    cast: Cast
    plots: list[Plot]
    level: int
    finds: tuple[str, ...]
    town: str

    def road(self, departure: Port, with_cave: bool) -> tuple[Port, Port]:
        """All that lies between two towns. Returns its two ends."""
        assert departure.push is not None
        cast = self.cast
        first, last = self._route(departure.push.opposite, with_cave)
        connect(departure, first)
        if with_cave:
            land, noun = cast.names.land(), cast.wording.noun
            cave = indoors.cave(noun("cave", land), noun("depths", land), cast.rng)
            connect(last, cave.way_in)
            for floor in cave.floors:
                self._populate(floor, self.level, CAVE_RATE)
            for floor, road in cast.rng.sample(cave.roads, 2):
                self._trainer(floor, road)
            mouth, last = self._route(None, ends_at_cave=False)
            connect(cave.way_out, mouth)
        return first, last

    def grove(self, lane: Port) -> None:
        assert lane.push is not None
        name = self.cast.wording.noun("grove", self.cast.names.land())
        grove = outdoors.clearing(name, f"in {name}", (18, 16), self.cast.rng)
        connect(lane, outdoors.road_out(grove, lane.push.opposite))
        outdoors.finish_grove(grove)
        self._populate(grove, self.level + 2, GRASS_RATE)
        self.cast.sign(lane.plot, lane.landing, f"{COMPASS[lane.push]}: {name}.")
        self.cast.bystander(grove)

    def _route(self, start: Direction | None, ends_at_cave: bool) -> tuple[Port, Port]:
        """Starts on this side, or at the cave."""
        cast, rng = self.cast, self.cast.rng
        name = f"{cast.names.land()} {cast.names.pick('roads')}"
        entry = Direction.UP if start is None else start
        turns = [side for side in Direction if side != entry]
        end = Direction.UP if ends_at_cave else rng.choice([*turns, entry.opposite, entry.opposite])
        length, breadth = rng.randint(26, 32), rng.randint(15, 18)
        size = (breadth, length) if entry in (Direction.UP, Direction.DOWN) else (length, breadth)
        plot = outdoors.clearing(name, f"on {name}", size, rng)
        first = outdoors.cave_mouth(plot) if start is None else outdoors.road_out(plot, start)
        last = outdoors.cave_mouth(plot, first) if ends_at_cave else outdoors.road_out(plot, end, first)
        road = outdoors.finish_route(plot, first, last)[3:-3]
        self._populate(plot, self.level, GRASS_RATE)
        cast.sign(plot, first.landing, f"{name}. {COMPASS[end]} for {self.town}.")
        for stretch in (road[: len(road) // 2], road[len(road) // 2 :]):
            self._trainer(plot, stretch)
        cast.bystander(plot)
        return first, last

    def _populate(self, plot: Plot, level: int, rate: int) -> None:
        cast = self.cast
        common, *others = cast.rng.sample(range(len(tables.STARTERS), len(cast.species)), 3)
        plot.wild = [(common, level), (common, level + 1), (others[0], level + 1), (others[1], level + 2)]
        plot.encounter_rate = rate
        cast.parcel(plot, cast.rng.choice(self.finds))
        self.plots.append(plot)

    def _trainer(self, plot: Plot, road: list[Cell]) -> None:
        team = self.cast.rng.sample(plot.wild, self.cast.rng.randint(1, 2))
        self.cast.trainer(plot, road, [(species, level + level // 7) for species, level in team])

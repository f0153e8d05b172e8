"""Builds a world in the order in which it opens up, so that every lock comes after its key."""

from random import Random
from typing import NamedTuple

from ....bridge.controls import Direction
from ....bridge.geography import Cell
from ....bridge.story import Backbone, RouteStep, Story
from . import buildings, outdoors, tables
from .art import Terrain
from .cast import Cast
from .errands import Errands
from .plot import Figure, NoRoom, Plot, Port, connect
from .scripts import say
from .tables import BREW, NET, ROOT, SNARE, TONIC
from .wilds import Wilds
from .wording import Wording

GOAL = "Win the three badges and beat the Champion."


class Chapter(NamedTuple):
    """A road, and the town with a hall that it leads to."""

    wild_level: int
    master_levels: tuple[int, ...]
    ready_at: int  # the level at which the reference route takes on the master
    stock: tuple[str, ...]


CHAPTERS = (
    Chapter(2, (6, 8), 10, (TONIC, NET)),
    Chapter(7, (11, 13), 15, (TONIC, BREW, NET)),
    Chapter(11, (15, 16, 17), 20, (TONIC, BREW, ROOT, NET, SNARE)),
    Chapter(15, (19, 20, 21, 22), 25, (TONIC, BREW, ROOT, SNARE)),
)
LAST = len(CHAPTERS) - 1


class World(NamedTuple):
    """A generated world, ready to be packed into an image."""

    cast: Cast
    plots: list[Plot]
    start: Port
    prologue: str
    story: Story


class _Builder:
    def __init__(self, rng: Random, wording: Wording) -> None:
        self.rng, self.wording, self.cast = rng, wording, Cast(rng, wording)
        self.plots: list[Plot] = []
        self._town_start = 0  # the newest town's place in `plots`
        self.lands = [self.cast.names.land() for _ in range(len(CHAPTERS) + 1)]
        self.cave_chapter = rng.choice([1, 2])
        self.bramble_chapter, self.blocked_chapter = rng.sample(range(1, len(CHAPTERS)), 2)
        self.kept_halls = rng.sample(range(LAST), 2)
        self.hall_elements = rng.sample(tables.ELEMENTS, LAST)

    def build(self) -> World:
        start, onward, lodge = self._home()
        errands, warden = Errands(self.cast, list(self.plots), []), None
        for number in range(len(CHAPTERS)):
            opened = len(self.plots)
            way_in, arrival = self._wilds(number).road(onward, with_cave=number == self.cave_chapter)
            if warden:
                self._lock_road(number, way_in, warden, errands)
            nearby = self.plots[self._town_start : opened]  # errands reach back one town at most
            warden, door, onward = self._town(number, arrival)
            fresh = self.plots[opened:]
            errands = Errands(self.cast, nearby + fresh, [plot for plot in fresh if plot.wild])
            if number in self.kept_halls:
                errands.blocker(door.plot, door.landing, Direction.DOWN, warden.plot.name)
            self._match(number, warden)
        cast = self.cast
        deeds, gates = (
            sorted(cast.deeds, key=lambda deed: deed.id),
            sorted(cast.gates, key=lambda gate: gate.area),
        )
        story = Story(
            goal=GOAL, backbone=Backbone(deeds=tuple(deeds), gates=tuple(gates)), route=tuple(cast.route)
        )
        prologue = self.wording.sentence("prologue", where=lodge.where)
        return World(cast, self.plots, start, prologue, story)

    def _wilds(self, number: int) -> Wilds:
        chapter = CHAPTERS[number]
        return Wilds(self.cast, self.plots, chapter.wild_level, chapter.stock, self._town_name(number))

    def _town_name(self, number: int) -> str:
        return self.wording.noun("town", self.lands[number + 1])

    def _new_town(self, land: str, size: Cell) -> Plot:
        self._town_start = len(self.plots)
        name = self.wording.noun("town", land)
        self.plots.append(outdoors.clearing(name, f"in {name}", size, self.rng))
        return self.plots[-1]

    def _way_on(self, town: Plot, number: int, used: list[Direction | None]) -> Port:
        # A cave's mouth faces south, so the road to it cannot come from the north.
        barred = [*used, Direction.DOWN] if number == self.cave_chapter else used
        return outdoors.road_out(town, self.rng.choice([side for side in Direction if side not in barred]))

    def _home(self) -> tuple[Port, Port, Plot]:
        cast, land = self.cast, self.lands[0]
        town = self._new_town(land, (20, 18))
        onward = self._way_on(town, 0, [])
        emblems = Terrain.WINDOW, Terrain.INN, Terrain.WINDOW, Terrain.WINDOW
        doors = [outdoors.building(town, emblem) for emblem in emblems]
        outdoors.finish_town(town, [onward, *doors])
        lodge = buildings.lodge(cast, doors[0], land)
        self.plots += (
            lodge,
            buildings.inn(cast, doors[1], land),
            *(buildings.house(cast, door) for door in doors[2:]),
        )
        cast.sign(town, doors[0].landing, f"{lodge.name}. First creatures for new travellers.")
        cast.guard(onward, "starter", "a creature", self.wording.sentence("no_creature", where=lodge.where))
        self._townsfolk(town)
        return doors[0], onward, lodge

    def _townsfolk(self, town: Plot) -> None:
        for index in range(4):
            self.cast.bystander(town, wanders=index < 2)

    def _town(self, number: int, arrival: Port) -> tuple[Figure, Port, Port]:
        """Returns the hall's master and door, and the way on."""
        assert arrival.push is not None
        cast, land, last = self.cast, self.lands[number + 1], number == LAST
        town = self._new_town(
            land, (20, 18) if last else (self.rng.randint(23, 26), self.rng.randint(20, 22))
        )
        roads = [outdoors.road_out(town, arrival.push.opposite)]
        connect(arrival, roads[0])
        if not last:
            roads.append(self._way_on(town, number + 1, [roads[0].push]))
            roads.append(self._way_on(town, 0, [road.push for road in roads]))
        emblems = Terrain.HALL, Terrain.INN, Terrain.SHOP, *[Terrain.WINDOW] * (0 if last else 3)
        doors = [outdoors.building(town, emblem) for emblem in emblems]
        outdoors.finish_town(town, roads + doors)
        title = "Champion" if last else self.wording.noun("warden")
        master = buildings.hall(cast, doors[0], self.wording.noun("hall", land), title)
        self.plots += master.plot, buildings.inn(cast, doors[1], land)
        self.plots.append(buildings.shop(cast, doors[2], land, CHAPTERS[number].stock))
        self.plots += (buildings.house(cast, door) for door in doors[3:])
        cast.sign(town, roads[0].landing, f"{town.name}. Home of {master.name}.")
        self._townsfolk(town)
        if last:
            return master, doors[0], roads[0]
        cast.quizzer(cast.recruit([town]), self.rng.choice(CHAPTERS[number].stock), truth=number % 2 == 1)
        self._wilds(number).grove(roads[2])
        badge = f"the {land} Badge"
        refusal = self.wording.sentence("no_badge", badge=badge, master=master)
        cast.guard(roads[1], f"badge-{number + 1}", badge, refusal)
        return master, doors[0], roads[1]

    def _lock_road(self, number: int, way_in: Port, warden: Figure, errands: Errands) -> None:
        assert way_in.push is not None
        if number == self.blocked_chapter:
            errands.blocker(way_in.plot, outdoors.neck(way_in), way_in.push, self._town_name(number))
        if number == self.bramble_chapter:
            warden.farewell += say(errands.bramble(way_in))

    def _match(self, number: int, master: Figure) -> None:
        cast, chapter, last = self.cast, CHAPTERS[number], number == LAST
        everyone = range(len(cast.species))
        if last:
            species = self.rng.sample(everyone, len(chapter.master_levels))
            milestone, prize = "champion", "the Champion's title"
            farewell = say(
                "The meadow has a new Champion. Well done!", "THE END. You may wander on as you please."
            )
        else:
            kin = [kind for kind in everyone if tables.SPECIES_ELEMENTS[kind] == self.hall_elements[number]]
            others = self.rng.sample(everyone[len(tables.STARTERS) :], len(chapter.master_levels) - 1)
            species = [*others, kin[-1]]
            milestone, prize = f"badge-{number + 1}", f"the {self.lands[number + 1]} Badge"
            farewell = say(self.wording.sentence("badge_won", prize=prize))
        aisle = [(master.cell[0], y) for y in range(3, master.plot.height - 2)]
        cast.trainer(master.plot, aisle, [(species[0], chapter.master_levels[0] - 1)])
        team = list(zip(species, chapter.master_levels, strict=True))
        subgoal = buildings.challenge(cast, master, team, milestone, prize, farewell)
        cast.route.append(
            RouteStep(
                subgoal=subgoal, level=chapter.ready_at, stock={BREW if number else TONIC: 3}, rest=True
            )
        )


def generate(seed: int) -> World:
    """The world for a seed. The same seed always gives the same one."""
    rng, wording = Random(f"meadow {seed}"), Wording(seed)
    while True:
        try:
            return _Builder(rng, wording).build()
        except NoRoom:
            continue  # the next draw lays the land out differently

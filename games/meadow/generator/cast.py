"""Puts people and things into areas, and keeps the backbone's record of them."""

from random import Random

from ....bridge.controls import Direction
from ....bridge.facts import Condition, gone, has
from ....bridge.geography import Cell
from ....bridge.story import Deed, Gate, RouteStep
from ....bridge.subgoals import KnownSubgoal, PickUp, TalkTo
from ..layout import CHAMPION_FLAG, MILESTONE_FLAGS, Kind, settled
from . import tables
from .art import Look, Terrain
from .names import Names
from .outdoors import neck, sideways
from .plot import Figure, NoRoom, Plot, Port, beside
from .scripts import ask, give, once_set, say, set_flag
from .wording import Wording

FARTHEST_SIGHT = 3


class Cast:
    """A world's population: it places people, signs and parcels, and collects their quests and gates."""

    def __init__(self, rng: Random, wording: Wording) -> None:
        self.rng, self.wording, self.names = rng, wording, Names(rng, wording.words)
        self.species = tables.invent_species(rng, self.names)
        self.items = list(tables.GOODS)
        self.bystanders: list[Figure] = []  # those with nothing to say but chatter, so far
        self.deeds: list[Deed] = []
        self.gates: list[Gate] = []
        self.route: list[RouteStep] = []
        self._last_flag = CHAMPION_FLAG
        self._chatter: list[str] = []

    def new_flag(self) -> int:
        self._last_flag += 1
        return self._last_flag

    def species_name(self, species: int) -> str:
        return self.species[species].name.decode()

    def deed(
        self, id: str, about: str, subgoal: KnownSubgoal, needs: Condition = (), gives: Condition = ()
    ) -> KnownSubgoal:
        """Adds a quest to the backbone, and returns its subgoal."""
        self.deeds.append(Deed(id=id, about=about, subgoal=subgoal, needs=needs, gives=gives))
        return subgoal

    def _idle_line(self, plot: Plot) -> str:
        if not self._chatter:
            self._chatter = list(self.wording.words["chatter"])
            self.rng.shuffle(self._chatter)
        other = self.rng.choice(self.bystanders) if self.bystanders else None
        return self._chatter.pop().format(
            person=other.name if other else "My neighbour",
            where=(other.plot if other else plot).where,
            species=self.species_name(self.rng.randrange(len(self.species))),
        )

    def bystander(self, plot: Plot, name: str | None = None, wanders: bool = False) -> Figure:
        facing = self.rng.choice([Direction.DOWN, Direction.LEFT, Direction.RIGHT])
        cell = plot.find_room(facing, radius=int(wanders))
        look = self.rng.choice([Look.LAD, Look.LASS, Look.ELDER])
        figure = plot.add(cell, name or self.names.person(), Kind.PERSON, look, say(self._idle_line(plot)))
        figure.facing, figure.wanders = facing, wanders
        self.bystanders.append(figure)
        return figure

    def recruit(self, plots: list[Plot]) -> Figure:
        """Takes a bystander from one of these areas for a part in the story."""
        figure = self.rng.choice([figure for figure in self.bystanders if figure.plot in plots])
        self.bystanders.remove(figure)
        return figure

    def sign(self, plot: Plot, near: Cell, text: str) -> None:
        for cell in sorted(plot.cells(), key=lambda at: abs(at[0] - near[0]) + abs(at[1] - near[1])):
            if plot.claim(cell, Direction.DOWN):
                plot.paint(cell, Terrain.SIGN)
                plot.add(cell, self.wording.noun("sign"), Kind.SIGN, None, say(text))
                return
        raise NoRoom(plot.name)

    def parcel(self, plot: Plot, item: str) -> KnownSubgoal:
        number, flag = self.items.index(item), self.new_flag()
        figure = plot.add(plot.find_room(Direction.DOWN), self.wording.noun("parcel"), Kind.ITEM, Look.PARCEL)
        figure.script, figure.goods, figure.gone_flag = set_flag(flag) + give(number), (number,), flag
        subgoal = PickUp(thing=figure.id, until=(gone(figure.id),))
        return self.deed(
            f"find:{figure.id}", f"A parcel {plot.where} holds the {item}.", subgoal, gives=(has(item),)
        )

    def rival(
        self, figure: Figure, team: list[tuple[int, int]], flag: int, dare: bytes, after: bytes
    ) -> None:
        """Makes a figure a trainer with this team."""
        figure.goods = tuple(number for member in team for number in member)
        figure.done_flag = figure.calm_flag = flag
        figure.script, figure.farewell = dare, after

    def trainer(self, plot: Plot, road: list[Cell], team: list[tuple[int, int]]) -> None:
        """Stands beside the road and watches it, where there is room."""
        posts = [(cell, facing) for cell in road for facing in Direction]
        self.rng.shuffle(posts)
        for watched, facing in posts:
            cell = beside(watched, facing.opposite)
            if plot.claim(cell, facing):
                figure = plot.add(
                    cell, self.names.person(self.names.pick("trainers")), Kind.TRAINER, Look.TRAINER
                )
                figure.facing, figure.sight = facing, _clear_view(plot, cell, facing)
                dare, excuse = self.names.pick("dares"), self.names.pick("excuses")
                self.rival(figure, team, self.new_flag(), say(dare), say(excuse))
                return

    def guard(self, port: Port, milestone: str, wanted: str, refusal: str) -> None:
        """Turns back whoever would leave by this lane before the milestone."""
        assert port.push is not None
        plot, aside, flag = port.plot, sideways(port.push), MILESTONE_FLAGS[milestone]
        post = beside(neck(port), aside)
        plot.paint(post, Terrain.PATH)
        script = once_set(flag, say("All in order. Mind the long grass.")) + say(refusal)
        figure = plot.add(
            post, self.names.person(self.wording.noun("guard")), Kind.PERSON, Look.GUARD, script
        )
        figure.facing, figure.sight, figure.calm_flag = aside.opposite, 1, flag
        about = f"{figure} lets nobody pass without {wanted}."
        self.gates.append(Gate(about=about, area=plot.id, cells=(neck(port),), needs=(milestone,)))

    def quizzer(self, figure: Figure, prize: str, truth: bool) -> None:
        """Asks whether one type beats another, and rewards the right answer."""
        strong = self.rng.choice(list(tables.BEATS))
        weak = self.rng.choice(tables.BEATS[strong])
        question = "Does {} hit {} hard?".format(*((strong, weak) if truth else (weak, strong)))
        figure.done_flag = self.new_flag()
        right = say("Quite so! Take this.") + set_flag(figure.done_flag) + give(self.items.index(prize))
        wrong = say("Not so. Think it over.")
        figure.script = once_set(figure.done_flag, say(f"{strong} beats {weak}. Never forget it."))
        figure.script += say("A riddle, for a prize!") + (
            ask(question, wrong) + right if truth else ask(question, right) + wrong
        )
        subgoal = TalkTo(thing=figure.id, answers=("YES" if truth else "NO",), until=(settled(figure.id),))
        self.deed(
            f"answer:{figure.id}", f"{figure} gives a {prize} for a riddle.", subgoal, gives=(has(prize),)
        )


def _clear_view(plot: Plot, cell: Cell, facing: Direction) -> int:
    walkable = plot.walkable()
    for distance in range(1, FARTHEST_SIGHT + 1):
        x, y = beside(cell, facing, distance)
        if not (0 <= x < plot.width and 0 <= y < plot.height and walkable[y, x]):
            return distance - 1
    return FARTHEST_SIGHT

"""The protocols between the planner and the fast layers, since neither may import the other."""

from enum import StrEnum
from typing import NamedTuple, Protocol

from .facts import Ability, Facts
from .geography import Position, WildTable
from .orders import Orders
from .outcomes import Outcome
from .snapshot import Battle, Fight, Snapshot
from .subgoals import Subgoal


class ObstacleKind(StrEnum):
    """What shuts a way."""

    TERRAIN = "terrain"  # it takes an ability
    THING = "thing"  # someone or something stands there
    LOCK = "lock"  # a door, a lift or a passage that does not work yet
    GATE = "gate"  # one of the backbone's
    REFUSAL = "refusal"  # the player was turned back there, and the story has not moved since


class Obstacle(NamedTuple):
    """The first thing that shuts a way. It never says what would open it, except for an ability."""

    kind: ObstacleKind
    position: Position
    thing: str | None = None  # what stands there, or the lock
    ability: Ability | None = None
    about: str = ""  # a gate's description


class Reach(Protocol):
    """Walking distances from the player's position in one snapshot, in steps. None where no way is known.

    It never changes once made, so a planner may keep it and ask from any thread.
    """

    def to_area(self, area: str) -> int | None: ...
    def to_position(self, position: Position) -> int | None: ...
    def to_thing(self, thing: str) -> int | None:
        """The steps to where the player can face the thing. Also None for one that is gone."""
        ...

    def to_grass(self, area: str) -> int | None:
        """The steps to ground in this area on which wild creatures attack."""
        ...

    def to_wild(self, area: str, table: WildTable) -> int | None:
        """The steps to where one of the area's tables is met: its grass, its water or its shore."""
        ...

    def to_subgoal(self, subgoal: Subgoal) -> int | None:
        """The steps to where the subgoal is carried out: 0 if that is anywhere."""
        ...

    def arrival(self, subgoal: Subgoal) -> Position | None:
        """Where the player would stand after the subgoal."""
        ...

    def onward(self, start: Position, subgoal: Subgoal) -> int | None:
        """The steps to the subgoal from somewhere else, which tell what a detour costs."""
        ...

    def path(self, subgoal: Subgoal) -> list[Position]:
        """The tiles that the walk to it leads over, from the player's own. Empty if there is none."""
        ...

    def way(self, subgoal: Subgoal) -> list[str]:
        """The areas that the walk to it leads through, from the player's own. Empty if there is none."""
        ...

    def supposing(self, facts: Facts) -> "Reach":
        """The distances if these facts held as well. It takes a few milliseconds."""
        ...

    def round_trainers(self) -> "Reach":
        """The ways that are walked under an order to avoid trainers. A battle counts as some steps."""
        ...

    def obstacles(self, subgoal: Subgoal) -> list[Obstacle]:
        """The first obstacle on each of a few ways to a subgoal that is out of reach. It is slow."""
        ...


class Surveyor(Protocol):
    """The pathfinder, as the planner's side sees it."""

    def survey(self, snapshot: Snapshot) -> Reach:
        """The distances from this snapshot, which may be a predicted one. It takes a few milliseconds."""
        ...


class SubgoalExecutor(Protocol):
    """The behaviour tree, as the planner's side sees it."""

    @property
    def subgoal(self) -> Subgoal | None:
        """The subgoal that is running, if any."""
        ...

    @property
    def ready(self) -> bool:
        """Whether no subgoal is running, and the player is free or in a menu that was left open."""
        ...

    def assign(self, subgoal: Subgoal) -> None: ...

    def set_orders(self, orders: Orders) -> None:
        """They hold until the next are set."""
        ...

    def take_outcome(self) -> Outcome | None:
        """The outcome of the subgoal that just ended, once. One only ends where the next could start."""
        ...


class AttackChooser(Protocol):
    """A slow chooser of attacks, as the tree sees it."""

    reason: str  # for the last attack; empty if the battler's own stood

    def attack(self, battle: Battle, usual: Fight, frame: int) -> Fight | None:
        """The attack to use in place of the battler's `usual` one. None until the choice has arrived."""
        ...

"""What the planner and the fast layers need of each other, since neither may import the other."""

from typing import Protocol

from .geography import Position
from .outcomes import Outcome
from .snapshot import Battle, Fight, Snapshot
from .subgoals import Subgoal


class Reach(Protocol):
    """How far things are from one snapshot, in steps. None where no way is known.

    It never changes once made, so a planner may keep it and ask from any thread.
    """

    def to_area(self, area: str) -> int | None: ...
    def to_position(self, position: Position) -> int | None: ...
    def to_thing(self, thing: str) -> int | None:
        """Also None for a thing that is gone."""
        ...

    def to_grass(self, area: str) -> int | None: ...
    def to_subgoal(self, subgoal: Subgoal) -> int | None:
        """To where the subgoal is carried out: 0 if that is anywhere."""
        ...

    def arrival(self, subgoal: Subgoal) -> Position | None:
        """Where the player would stand after the subgoal."""
        ...


class Surveyor(Protocol):
    def survey(self, snapshot: Snapshot) -> Reach:
        """One search of the whole world, a few milliseconds. The snapshot may be a predicted one."""
        ...


class SubgoalExecutor(Protocol):
    """The behaviour tree, as the planner's side sees it."""

    @property
    def subgoal(self) -> Subgoal | None:
        """The one in hand."""
        ...

    @property
    def ready(self) -> bool:
        """No subgoal is in hand, and the player is free to start one."""
        ...

    def assign(self, subgoal: Subgoal) -> None: ...

    def take_outcome(self) -> Outcome | None:
        """Of the subgoal that just ended, once. A subgoal only ends while the player is free."""
        ...


class Tactics(Protocol):
    """A slow chooser of attacks, as the tree sees it."""

    def attack(self, battle: Battle, usual: Fight, frame: int) -> Fight | None:
        """In place of the battler's `usual` attack. None until the choice has landed."""
        ...

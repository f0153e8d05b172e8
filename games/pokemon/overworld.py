"""What `PokemonGame` needs done outside battle. The two games do each of these in their own way."""

from typing import Protocol

from ...bridge.controls import Direction, Routine
from ...bridge.facts import Ability


class Walking(Protocol):
    """Movement on the map. The methods are those of `Game`."""

    def idle(self, frames: int) -> Routine[None]: ...
    def step(self, direction: Direction) -> Routine[None]: ...
    def interact(self, direction: Direction) -> Routine[object]: ...


class Menus(Protocol):
    """The start menu and shops. Each routine returns whether the game accepted."""

    def buy(self, item: str, count: int) -> Routine[bool]: ...
    def sell(self, item: str, count: int) -> Routine[bool]: ...
    def use_item(self, item: str, member: int | None, move: int | None) -> Routine[bool]: ...
    def discard(self, item: str, count: int) -> Routine[bool]: ...
    def use_ability(
        self, ability: Ability, direction: Direction | None, area: str | None
    ) -> Routine[bool]: ...
    def swap(self, first: int, second: int) -> Routine[bool]: ...


class Computer(Protocol):
    """The routines for the PC."""

    def transfer(self, direction: Direction, depositing: bool, what: int | str, count: int) -> Routine[bool]:
        """Deposits or withdraws `what`: a creature's place in the party or the box, or `count` of an item."""
        ...

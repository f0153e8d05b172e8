"""Skills that work through a menu. The adapter watches the menu, so their test is that the game accepted."""

from dataclasses import dataclass

from ...bridge.controls import Direction, Routine
from ...bridge.creatures import ItemRole
from ...bridge.facts import Ability
from ..blackboard import Blackboard
from .base import Skill


@dataclass(frozen=True)
class UseBagItem(Skill):
    """Use an item outside battle: on a party member and one of its moves, or just here."""

    item: str
    member: int | None = None
    move: int | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        is_used = yield from blackboard.game.use_item(self.item, self.member, self.move)
        attempt, role = blackboard.state.attempt, blackboard.game.rulebook.items[self.item].role
        if is_used and role is ItemRole.KEY and attempt and getattr(attempt.subgoal, "item", "") == self.item:
            attempt.pressed = True
        return is_used


@dataclass(frozen=True)
class UseAbility(Skill):
    """Use a field move: on what lies in a direction, or to fly to an area."""

    ability: Ability
    direction: Direction | None = None
    area: str | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.use_ability(self.ability, self.direction, self.area)


@dataclass(frozen=True)
class BuyItem(Skill):
    """At an open shop, buy this many more."""

    item: str
    count: int

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.buy(self.item, self.count)


@dataclass(frozen=True)
class SellItem(Skill):
    """At an open shop, sell this many."""

    item: str
    count: int

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.sell(self.item, self.count)


@dataclass(frozen=True)
class TossItem(Skill):
    """Throw away this many of an item, or all."""

    item: str
    count: int | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.discard(self.item, self.count)


@dataclass(frozen=True)
class SwapMembers(Skill):
    """Exchange the places of two party members."""

    first: int
    second: int

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.swap(self.first, self.second)


@dataclass(frozen=True)
class PutInStorage(Skill):
    """With storage in `direction`, put away a party member, by its place, or some or all of an item."""

    direction: Direction
    what: int | str
    count: int | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.deposit(self.direction, self.what, self.count)


@dataclass(frozen=True)
class TakeFromStorage(Skill):
    """With storage in `direction`, take out a creature, by its place in `Snapshot.stored`, or an item."""

    direction: Direction
    what: int | str
    count: int | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return blackboard.game.withdraw(self.direction, self.what, self.count)

"""Skills that work through a menu. The adapter watches the menu, so their test is that the game accepted."""

from dataclasses import dataclass
from typing import cast

from ...bridge.controls import Direction, Routine
from ...bridge.creatures import ItemRole
from ...bridge.facts import Ability
from ...bridge.game import BoxedGame
from ...bridge.snapshot import Mode, UseItem
from ...envs.skills.menus import Buying, Entering
from ..blackboard import Blackboard
from .base import Skill
from .policy import by_policy


@dataclass(frozen=True)
class UseBagItem(Skill):
    """Use an item outside battle: on a party member and one of its moves, or just here."""

    item: str
    member: int | None = None
    move: int | None = None

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        use, role = UseItem(self.item, self.member), blackboard.game.rulebook.items[self.item].role
        is_used = yield from by_policy(
            blackboard,
            lambda game: Entering.of(game, blackboard.now, use),
            lambda: blackboard.game.use_item(self.item, self.member, self.move),
        )
        attempt = blackboard.state.attempt
        if is_used and role is ItemRole.KEY and attempt and getattr(attempt.subgoal, "item", "") == self.item:
            attempt.pressed = True
        return bool(is_used)


@dataclass(frozen=True)
class CastRod(Skill):
    """Use a rod once, on the water in this direction."""

    rod: str
    direction: Direction

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        if blackboard.now.facing is not self.direction:
            yield from blackboard.game.step(self.direction)  # the water stops it, so it is only a turn
        return blackboard.now.mode is Mode.FREE and (yield from blackboard.game.use_item(self.rod))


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

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        wanted = blackboard.now.bag.get(self.item, 0) + self.count
        return by_policy(
            blackboard,
            lambda game: Buying.of(game, blackboard.now, self.item, self.count),
            lambda: blackboard.game.buy(self.item, wanted - blackboard.now.bag.get(self.item, 0)),
        )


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


@dataclass(frozen=True)
class ChangeBox(Skill):
    """With storage in `direction`, open a box that has room. The game may save itself to do so."""

    direction: Direction

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        return cast(BoxedGame, blackboard.game).change_box(self.direction)

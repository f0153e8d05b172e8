"""The start menu and shops."""

from ....bridge.controls import Direction, Routine, wait
from ....bridge.creatures import ItemRole
from ....bridge.facts import Ability, visited
from ....bridge.game import Machine
from ....bridge.snapshot import Mode
from ...pokemon.input.pad import YES
from ...pokemon.screens import Screen
from ..ram.reader import RedReader
from ..rom.items import USABLE_KEYS
from ..rom.places import AREA_IDS, TOWNS
from ..rom.world import World
from .pad import RedPad
from .walking import RedWalking

PARTY, BAG, SAVE, OPTIONS = 1, 2, 4, 5  # rows of the start menu, once it has a Pokédex
_FIELD_MOVES = {
    Ability.CUT: 1,
    Ability.FLY: 2,
    Ability.SWIM: 4,
    Ability.PUSH: 5,
    Ability.LIGHT: 6,
    Ability.ESCAPE: 7,
}


class RedMenus:
    """The routines for the start menu and shops. Each returns whether the game accepted."""

    def __init__(
        self, world: World, machine: Machine, reader: RedReader, pad: RedPad, walking: RedWalking
    ) -> None:
        self._rules, self._memory, self._at = world.rules, machine.memory, world.rom.at
        self._areas = world.atlas.areas
        self._reader, self._pad, self._walking = reader, pad, walking

    def open(self, row: int) -> Routine[bool]:
        """From the map: opens the start menu and picks this entry."""
        row -= "got-pokedex" not in self._reader.snapshot().facts
        yield from self._walking.idle(2)
        if self._pad.screen() is Screen.OTHER:  # among many people, the map's loop overruns its frame
            yield from self._walking.idle(1)
        if self._reader.mode() is not Mode.FREE:
            return False
        yield from self._pad.tap("start")
        # A scene may start instead, and its words are for the tree to read.
        yield from self._pad.wait_for(Screen.START, Screen.TEXT)
        return self._pad.screen() is Screen.START and (yield from self._pad.choose(Screen.START, row))

    def pick_item(self, screen: Screen, item: str, stored: bool = False) -> Routine[bool]:
        """Picks an item from the bag's list, or the PC's, which must be the next screen."""
        rows = [name for name, _ in self._reader.stacks(stored)]
        return item in rows and (yield from self._pad.choose(screen, rows.index(item)))

    def use_item(self, item: str, member: int | None, move: int | None) -> Routine[bool]:
        pad, role = self._pad, self._rules.items[item].role
        if role is ItemRole.KEY and self._rules.item_numbers[item] not in USABLE_KEYS:
            yield from self._walking.idle(1)
            return False
        if not (yield from self.open(BAG)) or not (yield from self.pick_item(Screen.LIST, item)):
            return False
        if role is not ItemRole.RIDE:
            yield from pad.choose(Screen.USE_OR_TOSS, 0)
        yield from pad.choose_target(member, move)
        if role is not ItemRole.KEY:  # what a key item brings about is part of the story
            yield from pad.close_menus()
        return True

    def discard(self, item: str, count: int) -> Routine[bool]:
        pad, before = self._pad, self._reader.bag().get(item, 0)
        if (yield from self.open(BAG)) and (yield from self.pick_item(Screen.LIST, item)):
            yield from pad.choose(Screen.USE_OR_TOSS, 1)
            yield from pad.set_quantity(count)
            yield from pad.choose(Screen.YES_NO, YES)
            yield from pad.close_menus()
        return self._reader.bag().get(item, 0) < before

    def _field_moves(self) -> list[int]:
        return [move for move in self._memory[self._at.wFieldMoves : self._at.wFieldMoves + 4] if move]

    def _open_member(self, member: int) -> Routine[bool]:
        opened = (yield from self.open(PARTY)) and (yield from self._pad.choose(Screen.PARTY, member))
        return opened and (yield from self._pad.settle()) is Screen.MEMBER

    def use_ability(self, ability: Ability, direction: Direction | None, area: str | None) -> Routine[bool]:
        pad, now = self._pad, self._reader.snapshot()
        member = self._rules.user_of(ability, now.party)
        if member is None or not now.allows(ability):
            yield from self._walking.idle(1)
            return False
        if direction is not None and not (yield from self._walking.face(direction)):
            return False
        if not (yield from self._open_member(member)):
            return False
        yield from pad.choose(Screen.MEMBER, self._field_moves().index(_FIELD_MOVES[ability]))
        if ability is Ability.FLY and (yield from pad.settle()) is Screen.TOWN_MAP:
            yield from self._pick_town(
                [AREA_IDS[n] for n in range(TOWNS) if visited(AREA_IDS[n]) in now.facts], area
            )
        refused = (yield from pad.settle()) is Screen.PARTY
        yield from pad.close_menus()
        return not refused

    def _pick_town(self, towns: list[str], town: str | None) -> Routine[None]:
        """The map starts on the first town, and keeps its place in a register, so presses are counted."""
        if town not in towns:
            yield from self._pad.press("b")
            return
        ahead = towns.index(town)
        button, presses = ("up", ahead) if ahead <= len(towns) // 2 else ("down", len(towns) - ahead)
        for press in (*[button] * presses, "a"):
            yield from self._pad.settle()
            yield from self._pad.tap(press)
            yield wait(2)

    def swap(self, first: int, second: int) -> Routine[bool]:
        pad = self._pad
        if not (yield from self._open_member(first)):
            return False
        yield from pad.choose(Screen.MEMBER, len(self._field_moves()) + 1)
        swapped = yield from pad.choose(Screen.PARTY, second)
        yield from pad.close_menus()
        return swapped

    def _open_counter(self, selling: bool) -> Routine[bool]:
        pad = self._pad
        if pad.screen() is Screen.SHOP_LIST:
            if bool(self._memory[self._at.wPrintItemPrices]) != selling:
                return True
            yield from pad.press("b")
        return (yield from pad.choose(Screen.SHOP, int(selling)))

    def buy(self, item: str, count: int) -> Routine[bool]:
        pad, memory = self._pad, self._memory
        before, number = self._reader.bag().get(item, 0), self._rules.item_numbers.get(item)
        things = self._areas[self._reader.snapshot().position.area].things
        drinks = next((thing.stock for thing in things if thing.stock), ())
        yield wait(1)
        if pad.screen() is Screen.VENDING:  # it sells one at a time
            if item in drinks:
                yield from pad.choose(Screen.VENDING, drinks.index(item))
                yield from pad.settle(record_dialogue=True)
        elif (yield from self._open_counter(selling=False)):
            stock = memory[self._at.wItemList + 1 : self._at.wItemList + 1 + memory[self._at.wItemList]]
            if number in stock and (yield from pad.choose(Screen.SHOP_LIST, stock.index(number))):
                yield from self._pad.confirm_trade(count)
        return self._reader.bag().get(item, 0) > before

    def sell(self, item: str, count: int) -> Routine[bool]:
        before = self._reader.bag().get(item, 0)
        yield wait(1)
        if (yield from self._open_counter(selling=True)) and (
            yield from self.pick_item(Screen.SHOP_LIST, item)
        ):
            yield from self._pad.confirm_trade(count)
        return self._reader.bag().get(item, 0) < before

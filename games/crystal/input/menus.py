"""The start menu, field moves and shops."""

from ....bridge.controls import Direction, Routine
from ....bridge.creatures import ItemRole
from ....bridge.facts import Ability, visited
from ...pokemon.input.pad import ONE_FRAME, YES, toward
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader
from ..rom.items import AIMED, BICYCLE, works_on_the_map
from ..rom.world import World
from .pack import GIVE, REGISTER, TOSS, USE, Pack
from .pad import CrystalPad
from .walking import CrystalWalking

PARTY, PACK, SAVE, OPTIONS = 1, 2, 4, 5  # the game's numbers for the start menu's entries
_MEMBER_ENTRIES = {Ability.FLY: 2, Ability.PUSH: 4, Ability.LIGHT: 6, Ability.ESCAPE: 8}
_SWITCH, _MOST_ENTRIES = 16, 9


class CrystalMenus:
    """The routines for the start menu and shops. Each returns whether the game accepted."""

    def __init__(
        self, world: World, reader: CrystalReader, pad: CrystalPad, walking: CrystalWalking, pack: Pack
    ) -> None:
        self._world, self._rules, self._ram = world, world.rules, reader.ram
        self._reader, self._pad, self._walking, self._pack = reader, pad, walking, pack

    def open(self, entry: int) -> Routine[bool]:
        """From the map: opens the start menu and picks this entry."""
        if not (yield from self._walking.halt()):
            return False
        yield from self._pad.press("start")
        # A call may come instead, and its words are for the tree to read.
        yield from self._pad.wait_for(Screen.START, Screen.TEXT)
        entries = self._ram.read(at.wMenuItemsList + 1, self._ram[at.wMenuItemsList])
        if self._pad.screen() is not Screen.START or entry not in entries:
            return False
        return (yield from self._pad.choose(Screen.START, entries.index(entry)))

    def _ride(self, item: str) -> Routine[bool]:
        """Select is much quicker than the pack, once it has been given the job."""
        if self._ram[at.wRegisteredItem] != BICYCLE:
            if not (yield from self.open(PACK)) or not (yield from self._pack.order(item, REGISTER)):
                return False
            yield from self._pad.close_menus()
        if not (yield from self._walking.halt()):
            return False
        yield from self._pad.press("select")
        yield from self._pad.settle()
        return True

    def _faces_a_thing(self) -> bool:
        now = self._reader.snapshot()
        ahead = now.position.ahead(now.facing)
        return any(thing.position == ahead for thing in self._world.atlas.areas[ahead.area].things)

    def use_item(self, item: str, member: int | None, move: int | None) -> Routine[bool]:
        pad, role = self._pad, self._rules.items[item].role
        if role is ItemRole.RIDE:
            return (yield from self._ride(item))
        if self._rules.item_numbers[item] in AIMED and not self._faces_a_thing():
            yield ONE_FRAME
            return False
        row = GIVE if role is ItemRole.HOLD else USE
        if not (yield from self.open(PACK)):
            return False
        # The first row of an item that cannot be used would give it away.
        usable = row == GIVE or works_on_the_map(self._world.rom, self._rules.item_numbers[item])
        if not usable or not (yield from self._pack.order(item, row)):
            yield from pad.close_menus()
            return False
        yield from pad.choose_target(member, move)
        if role is ItemRole.HOLD:
            yield from pad.choose(Screen.YES_NO, YES)  # in place of what it held
        if role is not ItemRole.KEY:  # what a key item brings about is part of the story
            yield from pad.close_menus()
        return True

    def discard(self, item: str, count: int) -> Routine[bool]:
        pad, before = self._pad, self._reader.bag().get(item, 0)
        opened = yield from self.open(PACK)
        tossable = not self._rules.items[item].teaches  # the game has no way to throw a machine away
        if opened and tossable and (yield from self._pack.order(item, TOSS)):
            yield from pad.set_quantity(count)
            yield from pad.choose(Screen.YES_NO, YES)
        yield from pad.close_menus()
        return self._reader.bag().get(item, 0) < before

    def _ask_member(self, member: int, entry: int) -> Routine[bool]:
        pad, slot = self._pad, self._reader.party_slot(member)
        if not (yield from self.open(PARTY)) or not (yield from pad.choose(Screen.PARTY, slot)):
            return False
        yield from pad.settle()
        entries = self._ram.read(at.wMonSubmenuItems, _MOST_ENTRIES)
        return entry in entries and (yield from pad.choose(Screen.MEMBER, entries.index(entry)))

    def use_ability(self, ability: Ability, direction: Direction | None, area: str | None) -> Routine[bool]:
        pad, now = self._pad, self._reader.snapshot()
        yield ONE_FRAME
        if (member := self._rules.user_of(ability, now.party)) is None or not now.allows(ability):
            return False
        if ability not in _MEMBER_ENTRIES:
            # The game offers these to whoever faces what they work on.
            asked = yield from self._walking.interact(now.facing if direction is None else direction)
            agreed = asked and (yield from pad.choose(Screen.YES_NO, YES))
            if agreed:
                yield from pad.settle()
            return agreed
        if not (yield from self._ask_member(member, _MEMBER_ENTRIES[ability])):
            return False
        if ability is Ability.FLY and (yield from pad.settle()) is Screen.TOWN_MAP:
            yield from self._pick_town(area if visited(area or "") in now.facts else None)
        refused = (yield from pad.settle()) is Screen.PARTY
        yield from pad.close_menus()
        return not refused

    def _pick_town(self, town: str | None) -> Routine[None]:
        def button() -> str | None:
            stop = self._world.landings[town or ""].stop
            return toward(self._ram[at.wTownMapPlayerIconLandmark], stop, "down", "up")

        found = town is not None and (yield from self._pad.steer((Screen.TOWN_MAP,), button))
        yield from self._pad.press("a" if found else "b")

    def swap(self, first: int, second: int) -> Routine[bool]:
        slot = self._reader.party_slot(second)
        swapped = (yield from self._ask_member(first, _SWITCH)) and (
            yield from self._pad.choose(Screen.PARTY, slot)
        )
        yield from self._pad.close_menus()
        return swapped

    def _buy_cans(self, item: str, count: int) -> Routine[None]:
        """A vending machine sells one at a time, and then shows its menu again."""
        for _ in range(count):
            before, drinks = self._reader.bag().get(item, 0), self._reader.open_menu().entries
            if item not in drinks or not (yield from self._pad.choose(Screen.CHOICE, drinks.index(item))):
                return
            yield from self._pad.settle(record_dialogue=True)
            if self._reader.bag().get(item, 0) == before:
                return

    def buy(self, item: str, count: int) -> Routine[bool]:
        pad, ram, before = self._pad, self._ram, self._reader.bag().get(item, 0)
        yield ONE_FRAME
        if (yield from pad.settle()) is Screen.CHOICE:
            yield from self._buy_cans(item, count)
        elif pad.screen() is Screen.SHOP:
            yield from pad.choose(Screen.SHOP, 0)
        if (yield from pad.settle()) is Screen.SHOP_LIST:
            stock, number = ram.read(at.wCurMartItems, ram[at.wCurMartCount]), self._rules.item_numbers[item]
            if number in stock and (yield from pad.choose(Screen.SHOP_LIST, stock.index(number))):
                yield from self._pad.confirm_trade(count)
        return self._reader.bag().get(item, 0) > before

    def sell(self, item: str, count: int) -> Routine[bool]:
        pad, before = self._pad, self._reader.bag().get(item, 0)
        yield ONE_FRAME
        if (yield from pad.settle()) is Screen.SHOP_LIST:
            yield from pad.press("b")
        if (yield from pad.choose(Screen.SHOP, 1)) and (yield from self._pack.pick(item)):
            yield from self._pad.confirm_trade(count)
        return self._reader.bag().get(item, 0) < before

"""The episodes that work through menus: choosing an entry, a battle action, using an item, and buying."""

from collections.abc import Mapping, Sequence

from ...bridge.creatures import ItemRole
from ...bridge.game import CursorGame
from ...bridge.snapshot import (
    BattleAction,
    Cursor,
    Entry,
    Fight,
    Flee,
    Menu,
    Mode,
    Snapshot,
    Switch,
    UseItem,
    Verb,
)
from .episode import SkillEpisode
from .goals import MOST_BOUGHT, SkillGoal, SkillKind

PATIENCE = 8  # actions, and as many again as the cursor may have to travel
MEDICINES = (ItemRole.HEAL, ItemRole.CURE, ItemRole.REVIVE)
# Other items ask further questions, and stay with the routines.
FIELD_ITEMS, BATTLE_ITEMS = (*MEDICINES, ItemRole.REPEL), (*MEDICINES, ItemRole.CAPTURE, ItemRole.BOOST)
_TURN_MENUS = (Menu.BATTLE, Menu.REPLACE)


class Choosing(SkillEpisode):
    """Choose the entry in one place of the open menu or question."""

    def __init__(self, game: CursorGame, cursor: Cursor, place: int) -> None:
        patience = PATIENCE + 2 * abs(place - cursor.place)
        super().__init__(game, SkillGoal(SkillKind.CHOOSE, entry=place), patience)
        self._menu, self._place = cursor.menu, place

    @classmethod
    def of(cls, game: CursorGame, menu: Menu, entry: Entry) -> "Choosing | None":
        """The episode for an entry, if that menu is open and has it."""
        cursor = game.cursor()
        is_shown = cursor is not None and cursor.menu is menu and entry in cursor.entries
        return cls(game, cursor, cursor.entries.index(entry)) if cursor and is_shown else None

    def _best_buttons(self) -> tuple[str, ...]:
        return self.cursor.buttons_to(self._place) if self.cursor else ()

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        if menu and button in ("a", "b"):
            self._end_with(SkillGoal(SkillKind.CHOOSE, entry=menu.place) if button == "a" else None)
        elif self.mode is not Mode.BUSY and not (self.cursor and self.cursor.menu is self._menu):
            self._end_with(None)


class _MenuPath(SkillEpisode):
    """An episode that goes down through menus. `path` has the entry for each that the game may show."""

    def __init__(self, game: CursorGame, goal: SkillGoal, path: Mapping[Menu, Entry], travel: int) -> None:
        super().__init__(game, goal, PATIENCE + 2 * (len(path) + travel))
        self._path, self._chosen = path, dict[Menu, Entry]()  # in the order of choosing

    def _best_buttons(self) -> tuple[str, ...]:
        if self.mode is Mode.FREE:
            return ("start",)
        cursor, path = self.cursor, self._path
        if cursor and cursor.menu in path and self._chosen.items() <= path.items():
            if (entry := path[cursor.menu]) in cursor.entries:
                return cursor.buttons_to(cursor.entries.index(entry))
            return (cursor.elsewhere.get(entry, "b"),)
        return ("b",)

    def _note_choice(self, button: str | None, menu: Cursor | None) -> bool:
        """Whether the action chose an entry that leads on."""
        if not (menu and button == "a" and menu.entry is not Verb.CANCEL):
            return False
        self._return_to(menu.menu)
        self._chosen[menu.menu] = menu.entry
        return True

    def _return_to(self, menu: Menu | None) -> None:
        """Forgets what was chosen in this menu and below it. None is the map."""
        while self._chosen and (menu is None or menu in self._chosen):
            self._chosen.popitem()


class Entering(_MenuPath):
    """Enter a battle action, or use an item on the map.

    What was chosen counts once the game next waits for something other than a further menu.
    """

    def __init__(self, game: CursorGame, now: Snapshot, action: BattleAction) -> None:
        self._bag, self._position, self._leads_on = list(now.bag), now.position, False
        self._order = _order_of(now)
        path: dict[Menu, Entry]
        match action:
            case Fight(move):
                goal, travel = SkillGoal(SkillKind.ATTACK, entry=move), 4
                path = {Menu.BATTLE: Verb.FIGHT, Menu.MOVES: move}
            case Switch(member):
                goal, travel = SkillGoal(SkillKind.SWITCH, member=member), len(now.party)
                path = {
                    Menu.BATTLE: Verb.PARTY,
                    Menu.PARTY: member,
                    Menu.MEMBER: Verb.SWITCH,
                    Menu.REPLACE: member,
                }
            case UseItem(item, member):
                goal, travel = self._item_goal(item, member), len(now.bag) + len(now.party)
                path = {Menu.BATTLE if now.battle else Menu.START: Verb.BAG, Menu.BAG: item}
                path |= {Menu.ITEM: Verb.USE, Menu.PARTY: member}
            case Flee():
                goal, travel = SkillGoal(SkillKind.FLEE), 2
                path = {Menu.BATTLE: Verb.RUN}
        super().__init__(game, goal, path, travel)

    @classmethod
    def of(cls, game: CursorGame, now: Snapshot, action: BattleAction) -> "Entering | None":
        """The episode for an action, or None if only a routine can enter it."""
        if now.battle and not now.battle.can_fight:  # such a battle has a menu of its own
            return None
        if not isinstance(action, UseItem):
            return cls(game, now, action)
        role = game.rulebook.items[action.item].role
        if action.item not in now.bag or role not in (BATTLE_ITEMS if now.battle else FIELD_ITEMS):
            return None
        patient = (now.battle.member if now.battle else 0) if action.member is None else action.member
        return cls(game, now, UseItem(action.item, patient if role in MEDICINES else None))

    def _item_goal(self, item: str, member: int | None) -> SkillGoal:
        return SkillGoal(SkillKind.ITEM, entry=self._bag.index(item), member=member, name=item)

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        cursor = self.cursor
        if self._leads_on and menu and menu.menu in _TURN_MENUS:  # the next turn's menu took the press
            self._end_with(self._entered())
            return
        if menu and button in ("a", "b"):
            self._leads_on = self._note_choice(button, menu)
        if self.mode is Mode.BUSY:
            return
        if (
            cursor
            and cursor.menu not in (Menu.QUESTION, Menu.FORGET)
            and not (self._leads_on and cursor.menu in _TURN_MENUS)
        ):
            self._return_to(cursor.menu)
            self._leads_on = False
        elif self.mode is Mode.MENU:  # one without entries, such as an empty bag
            self._leads_on = False
        elif self._leads_on:
            self._end_with(self._entered())
        elif self.mode is Mode.FREE and self.game.snapshot().position == self._position:
            self._return_to(None)
        else:
            self.ending = "interrupted" if self._on_the_map in (None, "start") else "wrong"

    def _entered(self) -> SkillGoal | None:
        if _order_of(self.game.snapshot())[: len(self._order)] != self._order:
            return None  # members or moves have been swapped, so the places mean something else
        chosen = self._chosen
        verb, item, member = chosen.get(Menu.BATTLE), chosen.get(Menu.BAG), chosen.get(Menu.PARTY)
        if verb is Verb.FIGHT:  # the game skips the list of moves where there is no choice
            return SkillGoal(
                SkillKind.ATTACK, entry=_place(chosen.get(Menu.MOVES, self._path.get(Menu.MOVES)))
            )
        if verb is Verb.RUN:
            return SkillGoal(SkillKind.FLEE)
        if Menu.REPLACE in chosen or (
            verb is Verb.PARTY and chosen.get(Menu.MEMBER, Verb.SWITCH) is Verb.SWITCH
        ):
            return SkillGoal(SkillKind.SWITCH, member=_place(chosen.get(Menu.REPLACE, member)))
        if item in self._bag and chosen.get(Menu.ITEM, Verb.USE) is Verb.USE:
            return self._item_goal(str(item), _place(member))
        return None


def _order_of(now: Snapshot) -> list[tuple[str, ...]]:
    return [(member.species, *[move.name for move in member.moves]) for member in now.party]


def _place(entry: Entry) -> int | None:
    return entry if isinstance(entry, int) else None


class Buying(_MenuPath):
    """At an open shop with this stock, buy so many more of an item. The bag shows what was bought."""

    def __init__(self, game: CursorGame, stock: Sequence[str], item: str, count: int) -> None:
        self._stock, self._bag = stock, game.snapshot().bag
        path = {Menu.SHOP: Verb.BUY, Menu.WARES: item, Menu.QUANTITY: count, Menu.QUESTION: 0}
        super().__init__(game, self._goal(item, count), path, len(stock) + count)

    @classmethod
    def of(cls, game: CursorGame, now: Snapshot, item: str, count: int) -> "Buying | None":
        """The episode for a purchase, or None if only a routine can make it."""
        cursor, things = game.cursor(), game.atlas.areas[now.position.area].things
        stock = next((thing.stock for thing in things if item in thing.stock), None)
        usual = cursor is not None and cursor.menu in (Menu.SHOP, Menu.WARES)
        return cls(game, stock, item, count) if stock and usual and 0 < count <= MOST_BOUGHT else None

    def _goal(self, item: str, count: int) -> SkillGoal:
        return SkillGoal(SkillKind.BUY, entry=self._stock.index(item), amount=count, name=item)

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        self._note_choice(button, menu)
        at_once, bag = Menu.QUANTITY in self._chosen, self.game.snapshot().bag
        if self.cursor:
            self._return_to(self.cursor.menu)
        changes = {item: bag.get(item, 0) - self._bag.get(item, 0) for item in (*bag, *self._bag)}
        match [(item, count) for item, count in changes.items() if count]:
            case []:
                pass
            case [(item, count)] if item in self._stock and count > 0:
                self.achieved = self._goal(item, count)
                if at_once or item != self.goal.name or count >= (self.goal.amount or 0):
                    self._end_with(self.achieved)
            case _:
                self._end_with(None)
        if not self.ending and self.mode is Mode.FREE:
            self._end_with(self.achieved)

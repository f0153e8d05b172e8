"""Decodes which battle action a player chose, from the menus as they are left."""

from ...bridge.game import Machine
from ...bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from ..pokemon.creatures import WILD
from ..pokemon.input.battle_menu import BAG, FIGHT, PARTY, RUN
from ..pokemon.input.pad import A_BUTTON, B_BUTTON
from ..pokemon.screens import Screen
from . import addresses as at
from .ram.memory import Ram
from .ram.party import CreatureReader
from .ram.screens import CrystalScreenDetector
from .rom.world import read_world


class CrystalOnlooker:
    """The `Onlooker` (battle action decoder) for Crystal."""

    def __init__(self, image: bytes, machine: Machine) -> None:
        world = read_world(image)
        self._ram, self._items = Ram(machine.memory), world.rules.item_names
        self._detector, self._creatures = (
            CrystalScreenDetector(world.rom, machine),
            CreatureReader(world.rules, self._ram),
        )
        self._last, self._row, self._column, self._rows = Screen.OTHER, 0, 0, 0
        self._slot, self._moves = 0, b""
        self._command: int | None = None
        self.choice: BattleAction | None = None
        self.forced = False

    def look(self) -> None:
        ram, screen = self._ram, self._detector.screen()
        if screen is not self._last:
            self._leave(self._last, ram[at.hJoyDown])
        # The game reuses its cursor as soon as a menu is left.
        self._last, self._rows = screen, ram[at.w2DMenuNumRows]
        self._row, self._column = ram[at.wMenuCursorY] - 1, ram[at.wMenuCursorX] - 1
        slot = ram[at.wCurBattleMon]
        if screen in (Screen.BATTLE, Screen.REPLACE):
            self._command, self._slot = PARTY if screen is Screen.REPLACE else None, slot
            self.choice, self.forced, self._moves = None, False, ram.read(at.wBattleMonMoves, 4)
        elif self._command == PARTY and slot != self._slot:
            self._command, self.choice = None, Switch(self._creatures.place_of(slot))

    def _leave(self, screen: Screen, keys: int) -> None:
        ram, choice = self._ram, self.choice
        if not keys & (A_BUTTON | B_BUTTON):
            return
        agreed = not keys & B_BUTTON
        if screen is Screen.BATTLE:
            self._give(2 * self._row + self._column)
        elif screen is Screen.MOVES and self._command == FIGHT:
            self.choice, self.forced = self._fight(self._row) if agreed else None, False
        elif self._command != BAG:
            return
        elif screen in (Screen.POCKET, Screen.MACHINES):
            self.choice = None
        elif screen is Screen.MENU:
            used = agreed and self._row < self._rows - 1
            self.choice = UseItem(self._items[ram[at.wCurItem]]) if used else None
        elif isinstance(choice, UseItem) and screen is Screen.PARTY:
            self.choice = UseItem(choice.item, self._creatures.place_of(self._row)) if agreed else None
        elif isinstance(choice, UseItem) and screen is Screen.MOVES and agreed:
            self.choice = UseItem(choice.item, choice.member, self._row)

    def _give(self, command: int) -> None:
        self._command = command
        if command == RUN:
            self.choice = Flee() if self._ram[at.wBattleMode] == WILD else None
        elif command == FIGHT:
            # An encore and an empty moveset skip the list of moves. Its cursor stays where it was.
            self.choice, self.forced = self._fight(self._ram[at.wCurMoveNum] % 4), True

    def _fight(self, place: int) -> Fight:
        """By the move's place when the game asked: Select reorders the list."""
        move = self._ram[at.wBattleMonMoves + place]
        return Fight(self._moves.index(move) if move in self._moves else place)

"""Decodes which battle action a player chose, from the menus as they are left."""

from ...bridge.game import Machine
from ...bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from ..pokemon.creatures import WILD
from ..pokemon.input.pad import A_BUTTON, B_BUTTON
from ..pokemon.screens import Screen
from .addresses import Addresses
from .ram.party import SAFARI
from .ram.screens import RedScreenDetector
from .rom.items import SAFARI_BALL
from .rom.world import read_world

FIGHT, BAG, PARTY, RUN = range(4)  # as the game numbers them: column by column
MOVES_START = 8  # in the record of a creature in battle


class RedOnlooker:
    """The `Onlooker` (battle action decoder) for Red and Blue."""

    def __init__(self, image: bytes, machine: Machine, at: Addresses | None = None) -> None:
        world = read_world(image, at)
        self._memory, self._at, self._items = machine.memory, world.rom.at, world.rules.item_by_number
        self._detector = RedScreenDetector(world.rom, machine)
        self._last = self._before_last = Screen.OTHER
        self._command: int | None = None
        self._member, self._moves = 0, list[int]()
        self.choice: BattleAction | None = None
        self.forced = False

    def look(self) -> None:
        screen, member = self._detector.screen(), self._memory[self._at.wPlayerMonNumber]
        # A frame later than it might be: the game can read a press in a frame's last moment.
        if self._before_last not in (self._last, screen):
            self._leave(self._before_last)
        self._last, self._before_last = screen, self._last
        if screen in (Screen.BATTLE, Screen.REPLACE):
            self._command, self._member = PARTY if screen is Screen.REPLACE else None, member
            self.choice, self.forced, self._moves = None, False, self._known_moves()
        elif self._command == PARTY and member != self._member:
            self._command, self.choice = None, Switch(member)

    def _leave(self, screen: Screen) -> None:
        memory, at, choice = self._memory, self._at, self.choice
        keys = memory[at.hJoy5]
        agreed = keys & (A_BUTTON | B_BUTTON) == A_BUTTON
        if screen is Screen.BATTLE and keys & A_BUTTON:
            self._give(memory[at.wBattleAndStartSavedMenuItem])
        elif screen is Screen.MOVES and self._command == FIGHT:
            # The second condition leaves out the list from which a move copies one of the foe's.
            if keys & (A_BUTTON | B_BUTTON) and not memory[at.wMoveMenuType]:
                self.choice, self.forced = self._fight() if agreed else None, False
        elif self._command != BAG:
            return
        elif screen is Screen.LIST:
            row = memory[at.wCurrentMenuItem] + memory[at.wListScrollOffset]
            item = self._items.get(memory[at.wBagItems + 2 * row]) if row < memory[at.wNumBagItems] else None
            self.choice = UseItem(item.name) if keys & A_BUTTON and item else None
        elif isinstance(choice, UseItem) and screen is Screen.PARTY and agreed and choice.member is None:
            self.choice = UseItem(choice.item, memory[at.wPartyAndBillsPCSavedMenuItem])
        elif isinstance(choice, UseItem) and screen is Screen.MOVES and keys & (A_BUTTON | B_BUTTON):
            move = memory[at.wCurrentMenuItem]
            self.choice = UseItem(choice.item, choice.member, move) if agreed else UseItem(choice.item)

    def _give(self, command: int) -> None:
        memory, at = self._memory, self._at
        self._command = command
        if command == RUN:
            self.choice = Flee() if memory[at.wIsInBattle] == WILD else None
        elif memory[at.wBattleType] == SAFARI:  # bait and rocks are no choice that a battler has
            self._command = None
            self.choice = UseItem(self._items[SAFARI_BALL].name) if command == FIGHT else None
        elif command == FIGHT:
            # Sleep, a trap and an empty moveset skip the list of moves. Its cursor stays where it was.
            self.choice, self.forced = self._fight(), True

    def _known_moves(self) -> list[int]:
        return self._memory[self._at.wBattleMon + MOVES_START : self._at.wBattleMon + MOVES_START + 4]

    def _fight(self) -> Fight:
        """By the move's place when the game asked: Select reorders the list."""
        place, known = self._memory[self._at.wPlayerMoveListIndex] % 4, self._known_moves()
        swapped = known[place] != self._moves[place] and known[place] in self._moves
        return Fight(self._moves.index(known[place]) if swapped else place)

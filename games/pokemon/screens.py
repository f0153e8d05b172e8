"""Which screen the game is waiting on, detected from the return addresses on its call stack.

The tiles on screen cannot say this: a menu looks the same before it takes input, while it does and after.
Each game's `ram/screens.py` lists the routines that mark each screen.
"""

from abc import ABC, abstractmethod
from enum import Enum, auto

from ...bridge.game import Machine
from ...bridge.snapshot import Mode

SAVED_REGISTERS = 4  # words that the display's interrupt pushes, which could pass for return addresses


class Screen(Enum):
    """The screen or menu that is taking input. It is finer than `Mode`, which the other layers see."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and a screen is looked up on every poll

    OTHER = auto()  # none: the game is not reading the buttons
    OVERWORLD = auto()
    TEXT = auto()
    YES_NO = auto()
    OFFER = auto()  # of a nickname or a phone number
    LEARN = auto()  # whether to forget a move
    FORGET = auto()  # which move to forget
    MAIN_MENU = auto()
    OPTIONS = auto()
    START = auto()
    FLOORS = auto()  # of a lift
    SHOP = auto()
    SHOP_LIST = auto()
    QUANTITY = auto()
    PARTY = auto()
    MEMBER = auto()  # what to do with a party member
    TOWN_MAP = auto()
    BATTLE = auto()
    MOVES = auto()
    REPLACE = auto()  # who replaces a fainted member
    CHOICE = auto()  # a person's own small menu
    MENU = auto()  # any other menu

    # Only in Red.
    NAMES = auto()  # the names on offer for the player and the rival
    LIST = auto()  # of items, or of the creatures in a box
    USE_OR_TOSS = auto()
    VENDING = auto()
    COMPUTER = auto()
    PICTURE = auto()  # the map of the region, when it is only looked at

    # Only in Crystal.
    SPECIAL = auto()  # a part that may be reading the buttons in its own way, such as the radio
    HOUR = auto()
    CLOCK = auto()  # the minutes or the day
    NAMING = auto()
    POCKET = auto()
    MACHINES = auto()  # the pocket for TMs and HMs
    BOX = auto()


# Any other screen is Mode.MENU, except the overworld, which is FREE or BUSY.
MODES = {
    **dict.fromkeys((Screen.OTHER, Screen.SPECIAL), Mode.BUSY),
    **dict.fromkeys((Screen.TEXT, Screen.OFFER, Screen.CLOCK, Screen.NAMING), Mode.TEXT),
    **dict.fromkeys((Screen.YES_NO, Screen.FLOORS, Screen.CHOICE), Mode.QUESTION),
    **dict.fromkeys((Screen.LEARN, Screen.FORGET), Mode.FORGET),
    **dict.fromkeys((Screen.SHOP, Screen.SHOP_LIST, Screen.VENDING), Mode.SHOP),
    Screen.BATTLE: Mode.COMMAND,
    Screen.REPLACE: Mode.REPLACE,
}


class ScreenDetector(ABC):
    """Tells the current `Screen` from the call stack, which it reads at most once a frame."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._frame, self._screen = -1, Screen.OTHER

    @abstractmethod
    def _detect(self) -> Screen: ...

    def screen(self) -> Screen:
        if self._machine.frame != self._frame:
            self._frame, self._screen = self._machine.frame, self._detect()
        return self._screen

"""The routines on the call stack that mark each screen. games/pokemon/screens.py says why."""

import struct
from functools import lru_cache
from typing import NamedTuple

from ....bridge.game import Machine
from ...banks import address_of
from ...pokemon.screens import SAVED_REGISTERS, Screen, ScreenDetector
from ..rom.image import Rom

_OTHER, _OVERWORLD = Screen.OTHER, Screen.OVERWORLD  # a member is slow to fetch from its enum
_WORDS = [struct.Struct(f"<{depth}H") for depth in range(128)]
_PAUSE_BYTES = 4  # of ProtectedDelay3, up to the end of its call
_ICON_BYTES = 7  # in the naming screen's loop, from the call that moves the icon to the one that polls
_CALLS = (0xCD, 0xC4, 0xCC, 0xD4, 0xDC)


class _Routine(NamedTuple):
    code: range  # where the processor may be
    returns: frozenset[int]  # what the calls in it leave on the stack


def signatures(rom: Rom) -> list[tuple[Screen, list[_Routine]]]:
    """Each screen with the routines that mark it.

    The screen showing is the first for which the stack holds an address from every one of them.
    """
    at = rom.at

    def call(routine: int, callee: int) -> _Routine:
        address = rom.return_address(routine, address_of(callee))
        return _Routine(range(address, address + 1), frozenset([address]))

    def inside(start: int, end: int) -> _Routine:
        returns = (address_of(offset + 3) for offset in range(start, end) if rom.image[offset] in _CALLS)
        return _Routine(range(address_of(start), address_of(end)), frozenset(returns))

    listening = inside(at.HandleMenuInput_, at.PlaceMenuCursor)
    polling = inside(at.JoypadLowSensitivity, at.WaitForTextScrollButtonPress)

    def menu(routine: int) -> list[_Routine]:
        return [listening, call(routine, at.HandleMenuInput)]

    yes_no = [listening, inside(at.DisplayTwoOptionMenu, at.TwoOptionMenu_SaveScreenTiles)]
    party = [listening, call(at.HandlePartyMenuInput, at.HandleMenuInput_)]
    listed = menu(at.DisplayListMenuIDLoop)
    typing = call(at.DisplayNamingScreen, at.JoypadLowSensitivity)
    after_icon = typing.code.start - _ICON_BYTES
    blinking = _Routine(range(after_icon, after_icon + 1), frozenset([after_icon]))
    return [
        (Screen.OFFER, [*yes_no, call(at.AskName, at.DisplayTextBoxID)]),
        (Screen.LEARN, [*yes_no, call(at.TryingToLearn, at.DisplayTextBoxID)]),
        (Screen.YES_NO, yes_no),
        (Screen.FORGET, menu(at.TryingToLearn)),
        (Screen.BATTLE, menu(at.DisplayBattleMenu)),
        (Screen.BATTLE, menu(at.DisplayBattleMenu_rightColumn)),
        (Screen.MOVES, menu(at.SelectMenuItem)),
        (Screen.REPLACE, [*party, inside(at.ChooseNextMon, at.HandlePlayerBlackOut)]),
        (Screen.PARTY, party),
        (Screen.FLOORS, [*listed, call(at.DisplayElevatorFloorMenu, at.DisplayListMenuID)]),
        (Screen.SHOP_LIST, [*listed, inside(at.DisplayPokemartDialogue_, at.PokemartBuyingGreetingText)]),
        (Screen.LIST, listed),
        (Screen.START, menu(at.RedisplayStartMenu)),
        (Screen.MEMBER, menu(at.StartMenu_Pokemon)),
        (Screen.MEMBER, menu(at.PartyMenuOrRockOrRun)),
        (Screen.USE_OR_TOSS, menu(at.StartMenu_Item)),
        (Screen.SHOP, menu(at.DoBuySellQuitMenu)),
        (Screen.VENDING, menu(at.VendingMachineMenu)),
        (Screen.CHOICE, menu(at.CeladonMartRoofScript_GiveDrinkToGirl)),
        (Screen.CHOICE, menu(at.GiveFossilToCinnabarLab)),
        (Screen.COMPUTER, menu(at.PCMainMenu)),
        (Screen.MAIN_MENU, menu(at.MainMenu)),
        (Screen.NAMES, [listening, inside(at.ChoosePlayerName, at.OakSpeechSlidePicLeft)]),
        (Screen.MENU, [listening]),
        (Screen.TEXT, [inside(at.WaitForTextScrollButtonPress, at.ManualTextScroll)]),
        # The pause before a prompt counts too, so that the button is down when the game first looks.
        (Screen.TEXT, [inside(at.ProtectedDelay3, at.ProtectedDelay3 + _PAUSE_BYTES)]),
        (Screen.TEXT, [polling, call(at.ShowPokedexDataInternal, at.JoypadLowSensitivity)]),
        (Screen.QUANTITY, [polling, call(at.DisplayChooseQuantityMenu, at.JoypadLowSensitivity)]),
        (Screen.OPTIONS, [polling, call(at.DisplayOptionMenu, at.JoypadLowSensitivity)]),
        (Screen.NAMING, [blinking, call(at.AskName, at.DisplayNamingScreen)]),
        (Screen.MENU, [polling, typing]),
        (Screen.PICTURE, [call(at.DisplayTownMap, at.TownMapSpriteBlinkingAnimation)]),
        (
            Screen.TOWN_MAP,
            [
                call(at.LoadTownMap_Fly_inputLoop, at.DelayFrame),
                call(at.StartMenu_Pokemon, at.ChooseFlyDestination),
            ],
        ),
    ]


def has_usual_naming_screen(rom: Rom) -> bool:
    """Whether the loop's code is as `signatures` expects. A hack may have changed it."""
    start = rom.at.DisplayNamingScreen
    polled = rom.return_address(start, address_of(rom.at.JoypadLowSensitivity))
    return rom.image[start + polled - address_of(start) - _ICON_BYTES - 3] in _CALLS


class RedScreenDetector(ScreenDetector):
    """Matches the call stack against `signatures`."""

    def __init__(self, rom: Rom, machine: Machine) -> None:
        super().__init__(machine)
        self.at = at = rom.at
        self._signatures = signatures(rom)
        self._between_steps = {
            rom.return_address(loop, at.DelayFrame) for loop in (at.OverworldLoop, at.OverworldLoopLessDelay)
        }
        routines = [routine for _, routines in self._signatures for routine in routines]
        self._code = {address for routine in routines for address in routine.code}
        self._returns = {address for routine in routines for address in routine.returns}
        self._waiting = {
            word for _, (first, *_) in self._signatures for word in (*first.code, *first.returns)
        }
        self._in_interrupt = frozenset(range(at.VBlank, at.DelayFrame))
        self._classify = lru_cache(maxsize=4096)(self._match)

    def _match(self, words: frozenset[int]) -> Screen:
        for screen, routines in self._signatures:
            if all(any(word in one.code or word in one.returns for word in words) for one in routines):
                return screen
        return Screen.OTHER

    def _detect(self) -> Screen:
        registers, memory, at = self._machine.registers, self._machine.memory, self.at
        top, bottom = registers.SP, at.wStack
        depth = (bottom - top) // 2
        if not 0 < depth < 128:  # the game borrows the stack pointer for fast copies
            return _OTHER
        if memory[bottom - 2] | memory[bottom - 1] << 8 in self._between_steps:
            return _OVERWORLD
        stack = _WORDS[depth].unpack(bytearray(memory[top : top + 2 * depth]))
        if self._waiting.isdisjoint(stack) and registers.PC not in self._waiting:
            return _OTHER
        words = (registers.PC, *stack)
        # A frame often ends in the display's interrupt, whose saved registers could pass for addresses.
        if handler := self._in_interrupt.intersection(words):
            words = words[min(map(words.index, handler)) + 1 + SAVED_REGISTERS :]
        # The stack also holds saved data, so below the first word only return addresses count.
        return self._classify(
            frozenset(self._code.intersection(words[:1]) | self._returns.intersection(words[1:]))
        )

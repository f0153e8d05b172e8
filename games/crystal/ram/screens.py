"""The routines on the call stack that mark each screen. games/pokemon/screens.py says why."""

import struct
from functools import lru_cache

from ....bridge.game import Machine
from ...banks import BANK, Image, address_of
from ...pokemon.screens import SAVED_REGISTERS, Screen, ScreenDetector
from .. import addresses as at
from .memory import Ram

_CALL, _FAR_CALL = 0xCD, 0xCF


def _bank_mark(bank: int) -> int:
    """Stands for the bank among the stack's words."""
    return -1 - bank


def signatures(rom: Image) -> list[tuple[Screen, list[set[int]]]]:
    """Each screen with the sets of addresses that mark it.

    The screen showing is the first for which the stack holds an address from every one of them.
    """

    def call(routine: int, callee: int) -> set[int]:
        return {rom.return_address(routine, address_of(callee))}

    def far(routine: int, callee: int | None = None) -> set[int]:
        """A call into another bank, which first loads the callee's address."""
        start = rom.image.index(address_of(callee).to_bytes(2, "little"), routine) + 2 if callee else routine
        return {address_of(rom.image.index(_FAR_CALL, start) + 1)}

    def inside(start: int, end: int) -> set[int]:
        assert end < BANK, "in a switched bank, so many addresses would match another bank's by chance"
        return {offset + 3 for offset in range(start, end) if rom.image[offset] == _CALL}

    def running(routine: int, *calls: set[int]) -> list[set[int]]:
        """One address alone may be another bank's, so the routine's own bank must be switched in."""
        return [{_bank_mark(routine // BANK)}, set().union(*calls)]

    listening = call(at._ScrollingMenuJoypad, at.MenuJoypadLoop)
    yes_no = [listening, call(at.InterpretTwoOptionMenu, at.VerticalMenu)]
    listed = [listening, call(at.ScrollingMenuJoyAction, at.ScrollingMenuJoypad)]

    def menu(*routines: int) -> list[set[int]]:
        return [listening, set().union(*(call(routine, at.StaticMenuJoypad) for routine in routines))]

    asking = (at.PokeBallEffect, at.PokeBallEffect_SendToPC, at.HatchEggs, at.Script_askforphonenumber)
    offers = far(at.GivePoke, at.GiveANickname_YesNo).union(*(call(one, at.YesNoBox) for one in asking))
    commanding = call(at.LoadBattleMenu, at.InterpretBattleMenu) | call(at.CommonBattleMenu, at._2DMenu)
    reading = inside(at.JoyWaitAorB, at.WaitButton) | inside(at.WaitPressAorB_BlinkCursor, at.PromptButton)
    # The pause before a prompt counts too, so that the button is down when the game first looks.
    reading |= call(at.Text_WaitBGMap, at.WaitBGMap) | call(at.WaitButton, at.WaitBGMap)
    day = call(at.SetDayOfWeek, at.SetDayOfWeek_GetJoypadAction)
    boxes = (call(loop, at.DelayFrame) for loop in (at._DepositPKMN_loop, at._WithdrawPKMN_loop))
    return [
        (Screen.OVERWORLD, running(at.HandleMap, call(at.HandleMap, at.NextOverworldFrame))),
        (Screen.OFFER, [*yes_no, offers]),
        (Screen.LEARN, [*yes_no, call(at.ForgetMove, at.YesNoBox)]),
        (Screen.YES_NO, yes_no),
        (Screen.FORGET, menu(at.ForgetMove)),
        (Screen.BATTLE, [listening, commanding]),
        (Screen.MOVES, [listening, call(at.MoveSelectionScreen, at.ScrollingMenuJoypad)]),
        (
            Screen.REPLACE,
            [*menu(at.PartyMenuSelect), call(at.ForcePickPartyMonInBattle, at.PickPartyMonInBattle)],
        ),
        (Screen.PARTY, menu(at.PartyMenuSelect)),
        (Screen.MEMBER, menu(at.MonMenuLoop, at.BattleMonMenu)),
        (Screen.MACHINES, menu(at.TMHM_JoypadLoop)),
        (Screen.FLOORS, [*listed, call(at.Elevator_AskWhichFloor, at.ScrollingMenu)]),
        (Screen.SHOP_LIST, [*listed, call(at.BuyMenuLoop, at.ScrollingMenu)]),
        (Screen.POCKET, listed),
        (Screen.START, [listening, call(at.StartMenu, at.GetScrollingMenuJoypad)]),
        (Screen.SHOP, [listening, call(at.StandardMart, at.VerticalMenu)]),
        (Screen.CHOICE, [listening, far(at.Script_verticalmenu)]),
        (Screen.MAIN_MENU, [listening, call(at.MainMenuJoypadLoop, at.GetScrollingMenuJoypad)]),
        (Screen.MENU, [listening]),
        (Screen.TEXT, [reading | call(at.PromptButton, at.PromptButton_wait_input)]),
        (
            Screen.QUANTITY,
            running(at.Toss_Sell_Loop, call(at.Toss_Sell_Loop, at.BuySellToss_InterpretJoypad)),
        ),
        (Screen.OPTIONS, running(at._Option_joypad_loop, call(at._Option_joypad_loop, at.DelayFrames))),
        (Screen.HOUR, running(at.InitClock, call(at.InitClock, at.SetHour))),
        (Screen.CLOCK, running(at.InitClock, call(at.InitClock, at.SetMinutes), day)),
        (Screen.NAMING, running(at.NamingScreen, call(at.NamingScreenJoypadLoop, at.DelayFrame))),
        (Screen.TOWN_MAP, [call(at._FlyMap_loop, at.DelayFrame), far(at.FlyFunction, at._FlyMap)]),
        (Screen.BOX, running(at._DepositPKMN_loop, *boxes)),
        (Screen.OTHER, [far(at.EvolveAfterBattle, at.EvolutionAnimation)]),  # B would stop it
        (Screen.SPECIAL, [far(at.Script_special, at.Special) | call(at.StartMenu, at.StartMenu_OpenMenu)]),
    ]


class CrystalScreenDetector(ScreenDetector):
    """Matches the call stack against `signatures`."""

    def __init__(self, rom: Image, machine: Machine) -> None:
        super().__init__(machine)
        self._ram = Ram(machine.memory)
        self._signatures = signatures(rom)
        self._known = {address for _, groups in self._signatures for group in groups for address in group}
        self._in_interrupt = rom.return_address(at.VBlank, at._hl_)
        self._classify = lru_cache(maxsize=1024)(self._match)

    def _match(self, words: frozenset[int]) -> Screen:
        matches = (screen for screen, groups in self._signatures if all(words & group for group in groups))
        return next(matches, Screen.OTHER)

    def _detect(self) -> Screen:
        top = self._machine.registers.SP
        # The game borrows the stack pointer for fast copies, and presses its own buttons in one lesson.
        if not at.wStackBottom <= top < at.wStackTop or self._ram[at.wInputType]:
            return Screen.OTHER
        depth = (at.wStackTop - top) // 2
        words = struct.unpack(f"<{depth}H", self._ram.read(top, 2 * depth))
        # Most frames end in the display's interrupt, whose own calls and saved registers are left out.
        if interrupted := self._in_interrupt in words:
            words = words[words.index(self._in_interrupt) + 1 + SAVED_REGISTERS :]
        bank = self._ram[at.hROMBankBackup if interrupted else at.hROMBank]
        return self._classify(frozenset((*self._known.intersection(words), _bank_mark(bank))))

"""The adapter: `bridge.game.Game` for Crystal."""

from ...bridge.controls import Routine, wait
from ...bridge.game import Machine
from ...bridge.snapshot import Cursor, Menu, Mode
from ..pokemon.game import PokemonGame
from ..pokemon.input.pad import NO, ONE_FRAME
from ..pokemon.screens import Screen
from . import addresses as at
from .editions import NAME
from .input.battle_menu import CrystalBattleMenu
from .input.computer import CrystalComputer
from .input.menus import OPTIONS, SAVE, CrystalMenus
from .input.opening import accept_name, begin, set_options, slow_options
from .input.pack import Pack
from .input.pad import CrystalPad
from .input.walking import CrystalWalking
from .ram.clock import time_of_day
from .ram.memory import Ram
from .ram.party import TUTORIAL
from .ram.reader import CrystalReader
from .rom.world import read_world
from .story import read_story

POLL = wait(3)  # between looks at a game that is not listening
MOST_POLLS = 100  # in one call of `advance`, so that control returns to the behaviour tree


class CrystalGame(PokemonGame):
    """The `Game` for Crystal. The seed picks the starter and the luck."""

    name = NAME
    _reader: CrystalReader
    _pad: CrystalPad
    _menus: CrystalMenus

    def __init__(self, image: bytes, machine: Machine, seed: int) -> None:
        self._machine, self._ram, self._seed = machine, Ram(machine.memory), seed
        world = read_world(image, time_of_day(self._ram))
        self.atlas, self.rulebook = world.atlas, world.rules
        self.story = read_story(seed)
        reader = CrystalReader(world, machine)
        pad = CrystalPad(machine, reader)
        walking, pack = CrystalWalking(world, reader, pad), Pack(world.rules, reader, pad)
        self._pack = pack
        menus = CrystalMenus(world, reader, pad, walking, pack)
        computer = CrystalComputer(reader, pad, walking, pack)
        super().__init__(reader, pad, walking, menus, computer, CrystalBattleMenu(reader, pad, pack))

    def in_battle(self) -> bool:
        ram = self._ram
        return bool(ram[at.wMapStatus] and ram[at.wBattleMode]) and ram[at.wBattleType] != TUTORIAL

    def cursor(self) -> Cursor | None:
        cursor = super().cursor()
        if cursor is None or cursor.menu is not Menu.BAG:
            return cursor
        turns = {item: self._pack.turn_to(item) for item in self._reader.snapshot().bag}
        return cursor._replace(elsewhere={item: button for item, button in turns.items() if button})

    def begin(self) -> Routine[None]:
        return begin(self._machine, self._ram, self._pad, self._seed)

    def _has_slow_options(self) -> bool:
        return bool(slow_options(self._ram))

    def _set_quick_options(self) -> Routine[None]:
        if (yield from self._menus.open(OPTIONS)):
            yield from set_options(self._ram, self._pad)
            yield from self._pad.close_menus()

    def _open_save(self) -> Routine[bool]:
        return self._menus.open(SAVE)

    def advance(self) -> Routine[None]:
        pad, reader, special = self._pad, self._reader, True
        for polls in range(MOST_POLLS):
            reader.record_dialogue()
            match screen := pad.screen():
                case Screen.TEXT:
                    return (yield from pad.tap("b"))
                case Screen.CLOCK:  # the day that is offered has no contest
                    return (yield from pad.press("a"))
                case Screen.NAMING:
                    return (yield from accept_name(pad))
                case Screen.OFFER:
                    yield from pad.choose(screen, NO)
                    return
                case Screen.OVERWORLD if (way := reader.step_back_to_the_atlas()) is not None:
                    return (yield from self._walking.step(way))
                case _ if polls and reader.mode() is not Mode.BUSY:
                    return
            special &= screen is Screen.SPECIAL
            # A step can begin on any frame, so the end of a scene on the map is watched for closely.
            yield ONE_FRAME if screen is Screen.OVERWORLD or not polls else POLL
        if special:  # the radio, the maps, the games and the puzzles wait without end
            yield from pad.leave_unknown_screen(Screen.SPECIAL)

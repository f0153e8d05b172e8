"""The adapter: `bridge.game.Game` for Red and Blue."""

from ...bridge.controls import Routine, wait
from ...bridge.game import Machine
from ...bridge.snapshot import Glance, Mode, Snapshot
from ..pokemon.game import PokemonGame
from ..pokemon.input.pad import NO, YES
from ..pokemon.screens import Screen
from .addresses import Addresses
from .editions import name_of
from .input.battle_menu import RedBattleMenu
from .input.computer import RedComputer
from .input.menus import OPTIONS, SAVE, RedMenus
from .input.naming import enter_name
from .input.opening import QUICK, begin, set_options
from .input.pad import POLL_FRAMES, RedPad
from .input.walking import RedWalking
from .ram.reader import RedReader
from .ram.screens import has_usual_naming_screen
from .rom.world import read_world
from .story import read_story

_BATTLE_POLL = wait(4)  # prompts and menus show for three frames before they read a button
EVOLUTION_FRAMES = 600  # more than one takes
MOST_POLLS = 200  # in one call of `advance`, so that control returns to the behaviour tree


class RedGame(PokemonGame):
    """The `Game` for Red and Blue, or with `at` for a ROM hack. The seed picks the starter and the luck."""

    _reader: RedReader
    _pad: RedPad
    _menus: RedMenus

    def __init__(self, image: bytes, machine: Machine, seed: int, at: Addresses | None = None) -> None:
        world = read_world(image, at)
        self.name, self._at = name_of(image), world.rom.at
        self.atlas, self.rulebook, self.story = world.atlas, world.rules, read_story(seed)
        self._machine, self._memory, self._seed = machine, machine.memory, seed
        self._gives_names = has_usual_naming_screen(world.rom)
        reader = RedReader(world, machine)
        pad = RedPad(machine, reader)
        walking = RedWalking(world, machine, reader, pad)
        menus = RedMenus(world, machine, reader, pad, walking)
        computer = RedComputer(reader, pad, walking, menus)
        super().__init__(reader, pad, walking, menus, computer, RedBattleMenu(machine, reader, pad, menus))

    def in_battle(self) -> bool:
        return bool(self._memory[self._at.wIsInBattle]) and self.mode() is not Mode.TITLE

    def glance(self) -> Glance | Snapshot:
        return self._reader.glance()

    def begin(self) -> Routine[None]:
        return begin(self._machine, self._pad, self._seed)

    def _has_slow_options(self) -> bool:
        return self._memory[self._at.wOptions] != QUICK

    def _set_quick_options(self) -> Routine[None]:
        if (yield from self._menus.open(OPTIONS)):
            yield from set_options(self._machine, self._pad)
            yield from self._pad.close_menus()

    def _open_save(self) -> Routine[bool]:
        return self._menus.open(SAVE)

    def advance(self) -> Routine[None]:
        pad, reader, memory = self._pad, self._reader, self._memory
        flag, hp = self._at.wIsInBattle, self._at.wBattleMon + 1
        fighting, other, is_unknown = memory[flag], Screen.OTHER, True
        for polls in range(MOST_POLLS):
            screen = pad.screen()
            is_unknown &= screen is other
            if screen is other and polls and memory[flag]:
                yield _BATTLE_POLL
                continue
            reader.record_dialogue()
            if screen is Screen.TEXT:
                yield from pad.tap("b")
                # A battle's pages hold nothing for the tree until a fighter faints or the battle is over.
                if fighting and memory[flag] and (memory[hp] or memory[hp + 1]):
                    continue
                return
            if screen is Screen.OFFER:
                yield from pad.choose(screen, YES if self._gives_names else NO)
                return
            if screen is Screen.NAMING:
                yield from enter_name(pad, memory[self._at.wPartyCount] - 1)
                return
            if polls and reader.mode() is not Mode.BUSY:
                return
            # A step can begin on any frame, so the end of a scene on the map is watched for closely.
            yield from self._walking.idle(1 if screen is Screen.OVERWORLD or not polls else POLL_FRAMES)
        if is_unknown and not memory[flag]:
            yield from pad.wait_while(other, frames=EVOLUTION_FRAMES)  # B would stop one
            yield from pad.leave_unknown_screen(other)

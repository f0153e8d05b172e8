"""A snapshot of the running game."""

from dataclasses import replace

from ....bridge.controls import Direction
from ....bridge.creatures import Creature
from ....bridge.facts import Ability, Condition, Facts, holds
from ....bridge.game import Machine
from ....bridge.geography import Position
from ....bridge.snapshot import Escape, Lesson, Mode, Question, Snapshot
from ...pokemon.open_menu import OpenMenu
from ...pokemon.reader import Reader, Stack, totals
from ...pokemon.screens import MODES, Screen
from ...pokemon.text_box import Transcript
from .. import addresses as at
from ..rom.exits import first_step_back, is_way_out
from ..rom.items import Pocket
from ..rom.links import floor_names
from ..rom.maps import MapKind
from ..rom.places import AREA_IDS
from ..rom.terrain import CURRENTS, DOORWAYS, ICE, MATS, WARPS, WHIRLPOOLS
from ..rom.text import decode
from ..rom.things import VENDING_FLOOR
from ..rom.world import World
from ..story.flags import IN_CONTEST
from .boxes import open_boxes
from .memory import Ram
from .open_menu import MenuReader
from .party import CreatureReader
from .progress import FactReader
from .screens import CrystalScreenDetector
from .surroundings import CrystalSurroundings

RIDING, PUSHING, DARKNESS = 1, 0x01, 0xFF
MIDAIR, STEPPING, STEP_ENDED, STEP_BEGUN = 0x10, 0x20, 0x40, 0x80  # in wPlayerStepFlags
PC_STACKS = 50
_PLAYING = 2  # wMapStatus, which is 0 until a game begins
_WITH_A_SPRITE = (1, 2, 3)  # values of wScriptRunning: a trainer's challenge, or an item on the ground
_ESCAPABLE = (MapKind.CAVE, MapKind.DUNGEON)
_CARRYING = frozenset((*DOORWAYS, *CURRENTS, *WHIRLPOOLS))
_POCKETS = {
    Pocket.ITEMS: (at.wNumItems, 2, 20),
    Pocket.BALLS: (at.wNumBalls, 2, 12),
    Pocket.KEYS: (at.wNumKeyItems, 1, 25),
}
# Where to agree is to hand over all of the party but one, a creature, or a quarter of every prize.
_BINDING: dict[str, Condition] = {
    **dict.fromkeys(("park-south-gate", "park-east-gate"), (f"!{IN_CONTEST}",)),
    "day-care": (),
    "home-1f": ("got-starter",),
}


class CrystalReader(Reader):
    """The `Reader` for Crystal: it turns memory into modes, snapshots and dialogue."""

    _around: CrystalSurroundings

    def __init__(self, world: World, machine: Machine) -> None:
        self._world = world
        self.ram = ram = Ram(machine.memory)
        transcript = Transcript(machine.memory, at.wTilemap, decode)
        around = CrystalSurroundings(world, machine.memory)
        super().__init__(machine, CrystalScreenDetector(world.rom, machine), transcript, around)
        self.creatures, self._progress = CreatureReader(world.rules, ram), FactReader(world, ram)
        self.boxes = open_boxes(machine.memory, self.creatures)
        self._menus = MenuReader(world.rules, ram, transcript)
        self._floors = floor_names(world.rom)
        self._bag: tuple[bytes, dict[str, int]] = b"", {}

    def battle_flag(self) -> bool:
        return bool(self.ram[at.wBattleMode])

    def party_slot(self, member: int) -> int:
        return self.creatures.party_slots()[member]

    def mode(self) -> Mode:
        if not self.ram[at.wMapStatus]:
            return Mode.TITLE
        if (screen := self.detector.screen()) is Screen.OVERWORLD:
            return Mode.FREE if self._is_free() and not self._is_off_the_atlas() else Mode.BUSY
        if screen is Screen.CHOICE and self._around.area() == VENDING_FLOOR:
            return Mode.SHOP  # to the game, a vending machine only asks a question
        return MODES.get(screen, Mode.MENU)

    def _is_off_the_atlas(self) -> bool:
        """Whether the player is on a map that the atlas leaves out, or on the stairs to one.

        After the Hall of Fame nothing is left to do, so the player may stay anywhere.
        """
        ram = self.ram
        if (area := self._around.area()) is None:
            return not ram[at.wHallOfFameCount]
        if (ground := ram[at.wPlayerTileCollision]) not in WARPS or ground in MATS:
            return False
        return is_way_out(self._world.maps[area], (ram[at.wXCoord], ram[at.wYCoord]))

    def step_back_to_the_atlas(self) -> Direction | None:
        """The next step, if the player is off the atlas and can walk."""
        if not self._is_off_the_atlas() or not self._is_free():
            return None
        rom, (group, place, y, x) = self._world.rom, self.ram.read(at.wMapGroup, 4)
        around = first_step_back(rom, (group, place), (x, y), self._around.taken_cells())
        return first_step_back(rom, (group, place), (x, y)) if around is None else around

    def _is_free(self) -> bool:
        """Steps only follow without a pause if the next is chosen before the game has judged the last."""
        ram = self.ram
        if ram[at.wScriptRunning] or ram[at.wMapStatus] != _PLAYING or ram[at.wMapReentryScriptQueueFlag]:
            return False
        step, ground = ram[at.wPlayerStepFlags], ram[at.wPlayerTileCollision]
        if ground in _CARRYING or (ground in ICE and ram[at.wPlayerTurningDirection]):
            return False
        if not step & STEP_ENDED:
            return not step & (STEP_BEGUN | STEPPING)
        raw, cell = self._world.maps.get(self._around.area() or ""), (ram[at.wXCoord], ram[at.wYCoord])
        if step & MIDAIR or (ground in WARPS and ground not in MATS):
            return False
        if raw is None:
            return True
        return raw.contains(cell) and not (raw.scene and (ram[raw.scene], cell) in raw.triggers)

    def pocket(self, pocket: Pocket) -> list[Stack]:
        """Each row as the pack lists it, with its count."""
        ram, rules = self.ram, self._world.rules
        if pocket is Pocket.MACHINES:
            counts = ram.read(at.wTMsHMs, len(rules.machines))
            return [(name, count) for name, count in zip(rules.machines, counts, strict=True) if count]
        return self._stacks(*_POCKETS[pocket])

    def stored_stacks(self) -> list[Stack]:
        """Each row of the PC's items."""
        return self._stacks(at.wNumPCItems, 2, PC_STACKS)

    def _stacks(self, address: int, size: int, most: int) -> list[Stack]:
        ram, rules = self.ram, self._world.rules
        rows = ram.read(address + 1, size * min(most, ram[address]))
        names = (rules.item_names.get(number, "") for number in rows[::size])
        return list(zip(names, rows[1::2] if size == 2 else [1] * len(rows), strict=True))

    def bag(self) -> dict[str, int]:
        """The count of each item, in the order that the game lists them."""
        if (pockets := self.ram.read(at.wTMsHMs, at.wNumPCItems - at.wTMsHMs)) != self._bag[0]:
            self._bag = pockets, totals(row for pocket in Pocket for row in self.pocket(pocket))
        return self._bag[1]

    def open_menu(self) -> OpenMenu:
        is_open = self.mode() in (Mode.MENU, Mode.SHOP)
        return self._menus.read(self.detector.screen()) if is_open else OpenMenu()

    def _move_of_the_foe(self) -> str | None:
        number, names = self.ram[at.wLastEnemyMove], self._world.rules.move_names
        return names[number] if 0 < number < len(names) else None

    def _question(self, facts: Facts) -> Question:
        ram = self.ram
        if self.detector.screen() is Screen.FLOORS:
            floors = ram.read(at.wCurElevatorFloors, ram[at.wCurElevatorCount])
            return self.transcript.question(self._floors[floor] for floor in floors)
        x, y = ram[at.w2DMenuCursorInitX] + 1, ram[at.w2DMenuCursorInitY]
        rows = range(y, y + 2 * ram[at.w2DMenuNumRows], 2)
        width = ram[at.wMenuBorderRightCoord] - x
        question = self.transcript.question(self.transcript.text_at(x, row, width) for row in rows)
        condition = _BINDING.get(self._around.area() or "")
        is_binding = self._is_off_the_atlas() or (condition is not None and holds(condition, facts))
        return replace(question, binding=is_binding)

    def _escape(self, party: tuple[Creature, ...]) -> Escape | None:
        """An escape ends at the door by which the player last left the open air."""
        maps = self._world.maps
        if maps[self._around.position.area].setting not in _ESCAPABLE:
            return None
        warp, group, number = self.ram.read(at.wDigWarpNumber, 3)
        outside = maps.get(AREA_IDS.get((group, number), ""))
        if outside is None or not 0 < warp <= len(outside.warps):
            return None
        to = Position(outside.id, *outside.warps[warp - 1].cell)
        return Escape(to, self._world.rules.user_of(Ability.ESCAPE, party) is not None)

    def _read(self) -> Snapshot:
        ram, mode, around, creatures = self.ram, self.mode(), self._around, self.creatures
        if mode is Mode.TITLE:
            return Snapshot(mode, around.position)
        # Whoever walks without a pause may not have been seen to arrive before a battle.
        if mode is Mode.FREE or (mode is Mode.COMMAND and around.area() != around.position.area):
            around.look()
        party, bag = creatures.party(), self.bag()
        facts = self._progress.facts(party, bag, around.position.area, around.seen)
        lesson = None
        if mode is Mode.FORGET:
            move = self._world.rules.move_names[ram[at.wPutativeTMHMMove]]
            lesson = Lesson(creatures.place_of(ram[at.wCurPartyMon]), move)
        return Snapshot(
            mode,
            around.position,
            around.facing,
            party,
            {} if ram[at.wInBattleTowerBattle] and ram[at.wBattleMode] else bag,  # it allows no items
            int.from_bytes(ram.read(at.wMoney, 3)),
            facts,
            self._progress.milestones(),
            around.actors,
            around.altered,
            question=self._question(facts) if mode is Mode.QUESTION else None,
            lesson=lesson,
            battle=creatures.battle() if mode in (Mode.COMMAND, Mode.REPLACE) else None,
            stored=self.boxes.creatures(),
            riding=ram[at.wPlayerState] == RIDING,
            pushing=bool(ram[at.wBikeFlags] & PUSHING),
            in_darkness=ram[at.wTimeOfDayPalset] == DARKNESS,
            repel_steps=ram[at.wRepelEffect],
            eggs=creatures.eggs(),
            stored_items=totals(self.stored_stacks()) if ram[at.wNumPCItems] else {},
            menu=self.open_menu().entries if mode in (Mode.MENU, Mode.SHOP) else (),
            foe_move=self.foe_move(),
            box_full=ram[at.wPartyCount] >= self._world.rules.party_size and self.boxes.is_full(),
            badges=creatures.badges(),
            escape=self._escape(party) if mode is Mode.FREE else None,
        )

    def _listen(self) -> None:
        ram, transcript = self.ram, self.transcript
        if ram[at.wBattleMode]:
            transcript.ignore()  # a battle's last words outlast it
            return
        if not (script := ram[at.wScriptRunning]):
            return
        if transcript.empty and script in _WITH_A_SPRITE:
            things = self._world.objects.slots.get(self._around.area() or "", [])
            transcript.speaker = next((one.id for one in things[ram[at.hLastTalked] - 1 :]), None)
        transcript.listen()

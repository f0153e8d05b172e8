"""A snapshot of the running game."""

from functools import lru_cache

from ....bridge.creatures import Creature
from ....bridge.facts import Ability, Facts, has
from ....bridge.game import Machine
from ....bridge.snapshot import Battle, Escape, Glance, Lesson, Mode, Question, Snapshot
from ...pokemon.open_menu import OpenMenu
from ...pokemon.reader import Reader, Stack, totals
from ...pokemon.screens import MODES, Screen
from ...pokemon.text_box import Transcript
from ..addresses import Addresses
from ..rom.image import from_bcd
from ..rom.items import SAFARI_BALL, floor_names
from ..rom.maps import TilesetId
from ..rom.places import AREA_IDS, MAP_NUMBERS
from ..rom.text import decode
from ..rom.world import World
from .boxes import open_boxes
from .open_menu import MenuReader
from .party import SAFARI, CreatureReader
from .progress import FactReader
from .screens import RedScreenDetector
from .surroundings import RedSurroundings

SILPH_SCOPE, RIDING = 0x48, 1
PC_STACKS = 50
_ESCAPABLE = (TilesetId.FOREST, TilesetId.CEMETERY, TilesetId.CAVERN, TilesetId.FACILITY, TilesetId.INTERIOR)
_MODES = MODES | {Screen.MAIN_MENU: Mode.TITLE}


def _not_free(at: Addresses) -> tuple[tuple[int, int], ...]:
    """While any of these bits is set, the game is moving the player or is about to start something."""
    return (
        (at.wWalkCounter, 0xFF),
        (at.wJoyIgnore, 0xFF),
        (at.wStatusFlags5, 0xA1),
        (at.wMovementFlags, 0xC3),
        (at.wCurOpponent, 0xFF),
        (at.wStatusFlags3, 0x08),
        (at.wStatusFlags6, 0x18),
        (at.wMiscFlags, 0x03),
        (at.wNPCMovementScriptPointerTableNum, 0xFF),
        (at.wIsInBattle, 0xFF),
    )


class RedReader(Reader):
    """The `Reader` for Red and Blue: it turns memory into modes, snapshots and dialogue."""

    _around: RedSurroundings

    def __init__(self, world: World, machine: Machine) -> None:
        self._world, self._memory = world, machine.memory
        self.at, self._not_free = world.rom.at, _not_free(world.rom.at)
        transcript = Transcript(self._memory, self.at.wTileMap, decode)
        around = RedSurroundings(world, self._memory)
        super().__init__(machine, RedScreenDetector(world.rom, machine), transcript, around)
        self._creatures = CreatureReader(world.rules, self._memory)
        self.boxes = open_boxes(self._memory, self.at, self._creatures)
        self._menus = MenuReader(world, self._memory, transcript)
        self._progress = FactReader(world, self._memory)
        self._bag_stacks = (self.at.wPlayerMoney - self.at.wBagItems) // 2
        self._escapable = {
            raw.number
            for raw in world.maps.values()
            if raw.tileset.number in _ESCAPABLE and raw.id != "agathas-room"
        }
        self._floors = floor_names(world.rom)
        self._totals = lru_cache(maxsize=4)(lambda rows: totals(self._stacks(rows)))

    def battle_flag(self) -> bool:
        return bool(self._memory[self.at.wIsInBattle])

    def mode(self) -> Mode:
        memory, screen = self._memory, self.detector.screen()
        if not memory[self.at.wStatusFlags6] & 1:  # the play clock has not started
            return Mode.TITLE
        if screen is not Screen.OVERWORLD:
            return _MODES.get(screen, Mode.MENU)
        for address, bits in self._not_free:
            if memory[address] & bits:
                return Mode.BUSY
        return Mode.FREE

    def _item_rows(self, stored: bool) -> bytes:
        at = self.at
        start, most = (at.wNumBoxItems, PC_STACKS) if stored else (at.wNumBagItems, self._bag_stacks)
        return bytes(self._memory[start : start + 1 + 2 * min(most, self._memory[start])][1:])

    def _stacks(self, rows: bytes) -> list[Stack]:
        items = self._world.rules.item_by_number
        names = (items[number].name if number in items else "" for number in rows[::2])
        return list(zip(names, rows[1::2], strict=True))

    def stacks(self, stored: bool = False) -> list[Stack]:
        """Each row of the bag, or of the PC's items."""
        return self._stacks(self._item_rows(stored))

    def bag(self) -> dict[str, int]:
        """The count of each item, in the order that the game lists them."""
        return self._totals(self._item_rows(stored=False))

    def open_menu(self) -> OpenMenu:
        is_open = self.mode() in (Mode.MENU, Mode.SHOP)
        return self._menus.read(self.detector.screen()) if is_open else OpenMenu()

    def _move_of_the_foe(self) -> str | None:
        number, names = self._memory[self.at.wEnemyUsedMove], self._world.rules.move_names
        return names[number] if 0 < number < len(names) else None

    def _question(self) -> Question:
        memory = self._memory
        if self.detector.screen() is Screen.FLOORS:
            numbers = memory[self.at.wItemList + 1 : self.at.wItemList + 1 + memory[self.at.wItemList]]
            return self.transcript.question(self._floors[number] for number in numbers)
        x, y = memory[self.at.wTopMenuItemX] + 1, memory[self.at.wTopMenuItemY]
        rows = range(y, y + 2 * memory[self.at.wMaxMenuItem] + 1, 2)
        choices = (self.transcript.entry_at(x, row, 12) for row in rows)
        return self.transcript.question(choices)

    def _battle(self, party: tuple[Creature, ...], facts: Facts) -> Battle:
        haunted = AREA_IDS.get(self._memory[self.at.wCurMap], "").startswith("pokemon-tower")
        unseen = has(self._world.rules.item_by_number[SILPH_SCOPE].name) not in facts
        return self._creatures.battle(
            party, ghost=haunted and unseen and self._memory[self.at.wIsInBattle] == 1
        )

    def _escape(self, party: tuple[Creature, ...]) -> Escape | None:
        """An escape ends outside the last place that healed the party."""
        if self._memory[self.at.wCurMap] not in self._escapable:
            return None
        to = self._world.landings.get(self._memory[self.at.wLastBlackoutMap])
        return to and Escape(to, self._world.rules.user_of(Ability.ESCAPE, party) is not None)

    def glance(self) -> Glance | Snapshot:
        """Outside a scene nobody comes or goes, so the last snapshot's facts serve within its area."""
        last, around = self._last[1], self._around
        is_same_area = AREA_IDS.get(self._memory[self.at.wCurMap]) == last.position.area
        if not (is_same_area and last.mode is self.mode() is Mode.FREE):
            return self.snapshot()
        around.look(last.facts)
        return Glance(last.mode, around.position, around.actors)

    def _read(self) -> Snapshot:
        memory, mode, rules, around = self._memory, self.mode(), self._world.rules, self._around
        if mode is Mode.TITLE:
            return Snapshot(mode, around.position)
        party = self._creatures.team(self.at.wPartyMons, min(rules.party_size, memory[self.at.wPartyCount]))
        bag, money = self.bag(), from_bcd(memory[self.at.wPlayerMoney : self.at.wPlayerMoney + 3])
        facts = self._progress.facts(party, bag, money)
        if mode is Mode.FREE:
            around.look(facts)
        elif mode is Mode.COMMAND and AREA_IDS.get(memory[self.at.wCurMap]) != around.position.area:
            around.look(facts)  # whoever walks without a pause may not have been seen to arrive
        if mode is Mode.COMMAND and memory[self.at.wBattleType] == SAFARI:
            bag = {rules.item_by_number[SAFARI_BALL].name: memory[self.at.wNumSafariBalls]}
        lesson = None
        if mode is Mode.FORGET:
            lesson = Lesson(memory[self.at.wWhichPokemon], rules.move_names[memory[self.at.wMoveNum]])
        steps = memory[self.at.wSafariSteps] << 8 | memory[self.at.wSafariSteps + 1]
        return Snapshot(
            mode,
            around.position,
            around.facing,
            party,
            bag,
            money,
            facts,
            self._progress.milestones(),
            around.actors,
            around.altered,
            question=self._question() if mode is Mode.QUESTION else None,
            lesson=lesson,
            battle=self._battle(party, facts) if mode in (Mode.COMMAND, Mode.REPLACE) else None,
            stored=self.boxes.creatures(),
            riding=memory[self.at.wWalkBikeSurfState] == RIDING,
            pushing=bool(memory[self.at.wStatusFlags1] & 1),
            in_darkness=bool(memory[self.at.wMapPalOffset]),
            repel_steps=memory[self.at.wRepelRemainingSteps],
            steps_left=steps if "in-safari" in facts else None,
            stored_items=self._totals(self._item_rows(stored=True)),
            menu=self.open_menu().entries if mode in (Mode.MENU, Mode.SHOP) else (),
            foe_move=self.foe_move(),
            box_full=len(party) >= rules.party_size and self.boxes.is_full(),
            badges=self._creatures.badges(),
            escape=self._escape(party) if mode is Mode.FREE else None,
            knows_escape=mode is Mode.FREE and rules.user_of(Ability.ESCAPE, party) is not None,
        )

    def _listen(self) -> None:
        memory, transcript = self._memory, self.transcript
        if memory[self.at.wIsInBattle] or not memory[self.at.wFontLoaded] & 1:
            return
        if transcript.empty and transcript.speaker is None:
            transcript.listen()
            if not transcript.empty:
                number = MAP_NUMBERS[self._around.position.area]
                transcript.speaker = self._world.objects.speakers.get((number, memory[self.at.wSpriteIndex]))
        else:
            transcript.listen()

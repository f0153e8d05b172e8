"""A snapshot of the running game."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ....bridge.controls import Direction
from ....bridge.creatures import Creature
from ....bridge.facts import Facts, gone, has
from ....bridge.game import Machine
from ....bridge.geography import Cell, Position, Tile
from ....bridge.snapshot import Battle, Lesson, Mode, Question, Snapshot
from ...pokemon.text_box import Transcript
from ..addresses import Addresses
from ..rom.image import from_bcd
from ..rom.items import SAFARI_BALL, floor_names
from ..rom.places import AREA_IDS, MAP_NUMBERS
from ..rom.terrain import FACINGS
from ..rom.text import decode
from ..rom.world import World
from .party import BOX_RECORD, BOX_SIZE, SAFARI, CreatureReader
from .progress import FactReader
from .screens import RedScreenDetector, Screen

SILPH_SCOPE, RIDING, MAP_BORDER = 0x48, 1, 3
_START = Position("home-2f", 3, 6)
_MODES = {
    Screen.OTHER: Mode.BUSY,
    Screen.TEXT: Mode.TEXT,
    Screen.OFFER: Mode.TEXT,
    Screen.YES_NO: Mode.QUESTION,
    Screen.FLOORS: Mode.QUESTION,
    Screen.CHOICE: Mode.QUESTION,
    Screen.LEARN: Mode.FORGET,
    Screen.FORGET: Mode.FORGET,
    Screen.BATTLE: Mode.COMMAND,
    Screen.REPLACE: Mode.REPLACE,
    Screen.SHOP: Mode.SHOP,
    Screen.SHOP_LIST: Mode.SHOP,
    Screen.VENDING: Mode.SHOP,
    Screen.MAIN_MENU: Mode.TITLE,
}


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


class RedReader:
    def __init__(self, world: World, machine: Machine) -> None:
        self._world, self._machine, self._memory = world, machine, machine.memory
        self.at, self._not_free = world.rom.at, _not_free(world.rom.at)
        self.detector = RedScreenDetector(world.rom, machine)
        self.transcript = Transcript(self._memory, self.at.wTileMap, decode)
        self._creatures = CreatureReader(world.rules, self._memory)
        self._progress = FactReader(world, self._memory)
        self._floors = floor_names(world.rom)
        self._trees = {
            area.id: [(int(x), int(y)) for y, x in np.argwhere(area.tiles == Tile.OBSTACLE)]
            for area in world.atlas.areas.values()
        }
        self._position, self._facing = _START, Direction.UP
        self._actors: Mapping[str, Cell] = {}
        self._altered: Mapping[Cell, Tile] = {}
        self._bag: tuple[list[int], dict[str, int]] = [], {}
        self._last = -1, Snapshot(Mode.TITLE, _START)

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

    def bag(self) -> dict[str, int]:
        """In the order that the game lists it."""
        slots = self._memory[self.at.wNumBagItems : self.at.wPlayerMoney]
        if slots != self._bag[0]:
            bag, items = {}, self._world.rules.item_by_number
            for number, count in zip(slots[1 : 1 + 2 * slots[0] : 2], slots[2::2], strict=False):
                if number in items:
                    bag[items[number].name] = bag.get(items[number].name, 0) + count
            self._bag = slots, bag
        return self._bag[1]

    def _look_around(self, facts: Facts) -> None:
        memory = self._memory
        number = memory[self.at.wCurMap]
        if number not in AREA_IDS:
            return
        area = AREA_IDS[number]
        self._position = Position(area, memory[self.at.wXCoord], memory[self.at.wYCoord])
        self._facing = FACINGS[memory[self.at.wSpritePlayerStateData1FacingDirection] & 12]
        actors, slot = {}, self.at.wSprite01StateData2MapY
        for thing in self._world.objects.sprites[number]:
            if gone(thing) not in facts:
                actors[thing] = memory[slot + 1] - 4, memory[slot] - 4
            slot += 16
        if actors != self._actors:
            self._actors = actors
        blocks = self._world.maps[number].blocks
        stride = blocks.shape[1] + 2 * MAP_BORDER
        corner = self.at.wOverworldMap + MAP_BORDER * (stride + 1)
        altered = {
            (x, y): Tile.FLOOR
            for x, y in self._trees[area]
            if memory[corner + y // 2 * stride + x // 2] != blocks[y // 2, x // 2]
        }
        if altered != self._altered:
            self._altered = altered

    def _question(self) -> Question:
        memory = self._memory
        if self.detector.screen() is Screen.FLOORS:
            numbers = memory[self.at.wItemList + 1 : self.at.wItemList + 1 + memory[self.at.wItemList]]
            return self.transcript.question(self._floors[number] for number in numbers)
        x, y = memory[self.at.wTopMenuItemX] + 1, memory[self.at.wTopMenuItemY]
        rows = range(y, y + 2 * memory[self.at.wMaxMenuItem] + 1, 2)
        choices = (self.transcript.text_at(x, row, min(12, 20 - x)).split("  ")[0] for row in rows)
        return self.transcript.question(choices)

    def _battle(self, party: tuple[Creature, ...], facts: Facts) -> Battle:
        haunted = AREA_IDS.get(self._memory[self.at.wCurMap], "").startswith("pokemon-tower")
        unseen = has(self._world.rules.item_by_number[SILPH_SCOPE].name) not in facts
        return self._creatures.battle(
            party, ghost=haunted and unseen and self._memory[self.at.wIsInBattle] == 1
        )

    def snapshot(self) -> Snapshot:
        if self._last[0] != self._machine.frame:
            self._last = self._machine.frame, self._read()
        return self._last[1]

    def _read(self) -> Snapshot:
        memory, mode, rules = self._memory, self.mode(), self._world.rules
        if mode is Mode.TITLE:
            return Snapshot(mode, self._position)
        party = self._creatures.team(self.at.wPartyMons, min(rules.party_size, memory[self.at.wPartyCount]))
        bag, money = self.bag(), from_bcd(memory[self.at.wPlayerMoney : self.at.wPlayerMoney + 3])
        facts = self._progress.facts(party, bag, money)
        if mode is Mode.FREE:
            self._look_around(facts)
        elif mode is Mode.COMMAND and AREA_IDS.get(memory[self.at.wCurMap]) != self._position.area:
            self._look_around(facts)  # whoever walks without a pause may not have been seen to arrive
        if mode is Mode.COMMAND and memory[self.at.wBattleType] == SAFARI:
            bag = {rules.item_by_number[SAFARI_BALL].name: memory[self.at.wNumSafariBalls]}
        lesson = None
        if mode is Mode.FORGET:
            lesson = Lesson(memory[self.at.wWhichPokemon], rules.move_names[memory[self.at.wMoveNum]])
        steps = memory[self.at.wSafariSteps] << 8 | memory[self.at.wSafariSteps + 1]
        return Snapshot(
            mode,
            self._position,
            self._facing,
            party,
            bag,
            money,
            facts,
            self._progress.milestones(),
            self._actors,
            self._altered,
            question=self._question() if mode is Mode.QUESTION else None,
            lesson=lesson,
            battle=self._battle(party, facts) if mode in (Mode.COMMAND, Mode.REPLACE) else None,
            stored=self._creatures.team(
                self.at.wBoxMons, min(BOX_SIZE, memory[self.at.wBoxCount]), BOX_RECORD
            ),
            riding=memory[self.at.wWalkBikeSurfState] == RIDING,
            pushing=bool(memory[self.at.wStatusFlags1] & 1),
            in_darkness=bool(memory[self.at.wMapPalOffset]),
            repel_steps=memory[self.at.wRepelRemainingSteps],
            steps_left=steps if "in-safari" in facts else None,
        )

    def record_dialogue(self) -> None:
        """Notes what the text box shows, and who opened it."""
        memory, transcript = self._memory, self.transcript
        if memory[self.at.wIsInBattle] or not memory[self.at.wFontLoaded] & 1:
            return
        if transcript.empty and transcript.speaker is None:
            transcript.listen()
            if not transcript.empty:
                number = MAP_NUMBERS[self._position.area]
                transcript.speaker = self._world.objects.speakers.get((number, memory[self.at.wSpriteIndex]))
        else:
            transcript.listen()

    def state(self) -> dict[str, Any]:
        return {
            "position": list(self._position),
            "facing": int(self._facing),
            "actors": {thing: list(cell) for thing, cell in self._actors.items()},
            "altered": [list(cell) for cell in self._altered],
            "transcript": self.transcript.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._position, self._facing = Position(*state["position"]), Direction(state["facing"])
        self._actors = {thing: (x, y) for thing, (x, y) in state["actors"].items()}
        self._altered = dict.fromkeys(state["altered"], Tile.FLOOR)
        self.transcript.restore(state["transcript"])
        self._last = -1, self._last[1]

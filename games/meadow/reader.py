"""Turns Meadow's memory into snapshots. It remembers nothing that memory does not hold."""

from collections.abc import Mapping
from ctypes import sizeof
from functools import lru_cache

import numpy as np

from ...bridge.controls import Direction
from ...bridge.creatures import Creature
from ...bridge.facts import Ability, Facts, can, gone, has, knows
from ...bridge.game import Memory
from ...bridge.geography import Cell, Position, Tile
from ...bridge.snapshot import Battle, Lesson, Mode, Question, Snapshot
from . import layout
from .cartridge import MeadowRom
from .layout import STATE_ADDRESS, AreaRecord, BattleKind, CreatureRecord, Prompt, State

_WAITING = {Prompt.BOOTING: Mode.TITLE, Prompt.WALKING: Mode.BUSY}
MODES = tuple(_WAITING.get(prompt) or Mode.__members__.get(prompt.name, Mode.MENU) for prompt in Prompt)
CREATURE_SIZE = sizeof(CreatureRecord)
TILES_ADDRESS = layout.AREA_ADDRESS + sizeof(AreaRecord)
_LCDC, _WINDOW_Y = 0xFF40, 0xFF4A  # the display's registers
_PANEL_SHOWN = 0x08  # in LCDC: the background is drawn from the text map
_COLUMNS, _ROWS, _MAP_WIDTH = 20, 18, 32  # tiles
_FIXED_MENUS: dict[int, tuple[str, ...]] = {
    Prompt.START: ("TEAM", "BAG"),
    Prompt.ITEM: ("USE", "TOSS"),
    Prompt.SHOP: ("BUY", "SELL", "LEAVE"),
    Prompt.CHEST: ("LEAVE", "FETCH"),
}


class Reader:
    """Decodes the engine's `State` into a `Snapshot`."""

    def __init__(self, cartridge: MeadowRom, memory: Memory) -> None:
        self._cartridge, self._memory = cartridge, memory
        self._rulebook = cartridge.rulebook
        self._brambles = [np.argwhere(area.tiles == Tile.OBSTACLE).tolist() for area in cartridge.areas]
        # The same bytes give the same objects.
        self._creature = lru_cache(64)(self._read_creature)
        self._creatures = lru_cache(8)(self._read_creatures)
        self._bag = lru_cache(1)(self._read_bag)
        self._facts = lru_cache(1)(self._read_facts)
        self._milestones = lru_cache(1)(self._read_milestones)
        self._actors = lru_cache(1)(self._read_actors)
        self._cleared = lru_cache(1)(lambda cells: dict.fromkeys(cells, Tile.FLOOR))

    def state(self) -> State:
        return State.from_buffer_copy(bytes(self._memory[STATE_ADDRESS : STATE_ADDRESS + sizeof(State)]))

    def snapshot(self, foe_move: str | None = None) -> Snapshot:
        state = self.state()
        mode = MODES[state.prompt]
        # No area is loaded until the title screen has gone.
        if mode is Mode.TITLE or not state.arrival.x | state.arrival.y:
            return Snapshot(mode, self._cartridge.start)
        place = state.arrival if state.loading else state.here
        party = self._creatures(bytes(state.party)[: state.party_count * CREATURE_SIZE])
        moves = self._rulebook.moves
        cuts = any(moves[known.name].ability is Ability.CUT for member in party for known in member.moves)
        facts = self._facts(bytes(state.flags), bytes(state.bag), cuts)
        lesson = Lesson(state.pupil, self._rulebook.move_names[state.lesson]) if mode is Mode.FORGET else None
        return Snapshot(
            mode,
            self._cartridge.position(place),
            Direction(state.facing),
            party,
            self._bag(bytes(state.bag)),
            state.money,
            facts,
            self._milestones(facts),
            self._actors(place.area, None if state.loading else bytes(state.actors), facts),
            self._cleared(() if state.loading else self._cut_brambles(place.area)),
            question=Question(state.message.decode(), ("YES", "NO")) if mode is Mode.QUESTION else None,
            lesson=lesson,
            battle=self._battle(state, party) if mode in (Mode.COMMAND, Mode.REPLACE) else None,
            stored=self._creatures(bytes(state.store)[: state.store_count * CREATURE_SIZE]),
            menu=self._menu(state, party) if mode in (Mode.MENU, Mode.SHOP) else (),
            foe_move=foe_move if state.battle else None,
        )

    def locate(self) -> Position | None:
        state = self.state()
        return (
            None
            if state.loading or not state.arrival.x | state.arrival.y
            else self._cartridge.position(state.here)
        )

    def screen_text(self) -> str:
        """The words in the panel, if it covers the field, and in the box below. Text tiles are ASCII."""
        memory = self._memory
        above_box = min(_ROWS, memory[_WINDOW_Y] // 8)
        panel = range(layout.PANEL_ROW, layout.PANEL_ROW + above_box) if memory[_LCDC] & _PANEL_SHOWN else ()
        starts = (layout.TEXT_MAP_ADDRESS + _MAP_WIDTH * row for row in (*panel, *range(_ROWS - above_box)))
        tiles = (tile for start in starts for tile in (*memory[start : start + _COLUMNS], 0))
        return " ".join("".join(chr(tile) if 0x20 < tile < 0x7F else " " for tile in tiles).split())

    def _menu(self, state: State, party: tuple[Creature, ...]) -> tuple[str, ...]:
        match state.prompt:
            case Prompt.BAG | Prompt.BUY | Prompt.SELL:
                names = self._rulebook.item_names
            case Prompt.PARTY:
                names = [member.species for member in party]
            case Prompt.STORE:
                names = [
                    self._rulebook.species_names[one.species] for one in state.store[: state.store_count]
                ]
            case Prompt.MOVE:
                names = [move.name for move in party[state.active].moves]
            case _:
                return _FIXED_MENUS[state.prompt]
        return tuple(names[entry] for entry in state.entries[: state.entry_count])

    def _battle(self, state: State, party: tuple[Creature, ...]) -> Battle:
        foe, *reserves = (self._creature(bytes(raw)) for raw in state.foes[state.foe : state.foe_count])
        wild = state.battle == BattleKind.WILD
        has_room = state.party_count + state.store_count < layout.PARTY_SIZE + layout.STORE_SIZE
        return Battle(wild, state.active, party[state.active], foe, tuple(reserves), wild and has_room)

    def _cut_brambles(self, index: int) -> tuple[Cell, ...]:
        width = self._cartridge.areas[index].tiles.shape[1]
        return tuple(
            (x, y)
            for y, x in self._brambles[index]
            if self._cartridge.roles[self._memory[TILES_ADDRESS + y * width + x]] != Tile.OBSTACLE
        )

    def _read_creature(self, raw: bytes) -> Creature:
        return self._rulebook.creature(CreatureRecord.from_buffer_copy(raw))

    def _read_creatures(self, raw: bytes) -> tuple[Creature, ...]:
        return tuple(self._creature(raw[at : at + CREATURE_SIZE]) for at in range(0, len(raw), CREATURE_SIZE))

    def _read_bag(self, counts: bytes) -> Mapping[str, int]:
        return {item: count for item, count in zip(self._rulebook.item_names, counts, strict=False) if count}

    def _read_facts(self, flags: bytes, bag: bytes, cuts: bool) -> Facts:
        story = (fact for flag, fact in self._cartridge.flag_facts if flags[flag])
        abilities = (knows(Ability.CUT), can(Ability.CUT)) if cuts else ()
        return frozenset((*story, *map(has, self._bag(bag)), *abilities))

    def _read_milestones(self, facts: Facts) -> tuple[str, ...]:
        return tuple(name for name in layout.MILESTONE_FLAGS if name in facts)

    def _read_actors(self, index: int, actors: bytes | None, facts: Facts) -> Mapping[str, Cell]:
        return {
            thing.id: (actors[3 * at], actors[3 * at + 1]) if actors else thing.position.cell
            for at, thing in enumerate(self._cartridge.areas[index].things)
            if gone(thing.id) not in facts
        }

"""Writes parties, bags and battles to memory, for the environments."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import sizeof
from typing import TypeVar

from ...bridge.controls import Routine
from ...bridge.creatures import Creature
from ...bridge.geography import Specimen
from ..staging import WritableMemory, write
from . import layout
from .cartridge import MeadowRom
from .generator.scripts import BATTLE, END
from .layout import AREA_ADDRESS, NONE, STATE_ADDRESS, AreaRecord, CreatureRecord, State, ThingRecord
from .pad import FOE_ATTACKS, Pad

SCRIPT_ADDRESS = AREA_ADDRESS + layout.AREA_ROOM - len(BATTLE + END)

AnyRecord = TypeVar("AnyRecord", bound=layout.Record)


class MeadowStagehand:
    """The `Stagehand` (state writer) for Meadow."""

    def __init__(self, image: bytes, memory: WritableMemory) -> None:
        cartridge = MeadowRom(image)
        self._memory, self._rules, self._things = memory, cartridge.rulebook, cartridge.atlas.things

    def calm_trainers(self, area: str) -> None:
        with self._editing(AreaRecord, AREA_ADDRESS) as record:
            for thing in record.things:
                if thing.kind == layout.Kind.TRAINER:
                    thing.sight = 0

    def equip(self, party: Sequence[Creature], bag: Mapping[str, int]) -> None:
        with self._editing(State, STATE_ADDRESS) as state:
            state.party_count = len(party)
            state.party[: len(party)] = list(map(self._record, party))
            state.bag[: len(self._rules.item_names)] = [bag.get(item, 0) for item in self._rules.item_names]

    def award_badges(self, count: int) -> None:
        """Meadow's do nothing in battle."""

    def announced(self, text: str) -> str | None:
        return found[1] if (found := FOE_ATTACKS.search(text)) else None

    def start_battle(self, opponent: str | Specimen) -> Routine[None]:
        """Only a person or the grass can start one, so a trainer is put in front of the player."""
        foes = self._things[opponent].party if isinstance(opponent, str) else (opponent,)
        goods = [value for foe in foes for value in (self._rules.species_names.index(foe.species), foe.level)]
        write(self._memory, SCRIPT_ADDRESS, BATTLE + END)
        with self._editing(AreaRecord, AREA_ADDRESS) as area, self._editing(State, STATE_ADDRESS) as state:
            trainer = ThingRecord(b"Sparring Partner", layout.Kind.TRAINER)
            trainer.goods[:] = [*goods, *[NONE] * (len(trainer.goods) - len(goods))]
            trainer.script = SCRIPT_ADDRESS - AREA_ADDRESS - sizeof(AreaRecord)
            area.things[0], area.thing_count = trainer, 1
            state.actors[0] = layout.Actor(state.here.x, (state.here.y - 1) % 256, 0)
        yield from Pad(self._memory).tap("up", "a")
        if not isinstance(opponent, str):
            self._memory[STATE_ADDRESS + State.battle.offset] = layout.BattleKind.WILD

    def _record(self, member: Creature) -> CreatureRecord:
        stats, level = member.stats, member.level
        record = CreatureRecord(
            self._rules.species_names.index(member.species),
            *(level, member.hp, member.max_hp, stats.attack, stats.defense, stats.speed),
            level * level // 2 * level,
        )
        for place, move in enumerate(member.moves):
            record.moves[place], record.pp[place] = self._rules.move_names.index(move.name), move.pp
        return record

    @contextmanager
    def _editing(self, kind: type[AnyRecord], address: int) -> Iterator[AnyRecord]:
        record = kind.from_buffer_copy(bytes(self._memory[address : address + sizeof(kind)]))
        yield record
        write(self._memory, address, bytes(record))

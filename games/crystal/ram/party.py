"""Creatures as memory holds them: in the party, in the box and in battle."""

import struct
from dataclasses import replace
from functools import lru_cache

from ....bridge.creatures import Creature, Stats
from ....bridge.opponents import Tactics
from ....bridge.snapshot import Battle
from ...pokemon.creatures import BOX_SIZE, WILD, decode_status, next_foe
from ...pokemon.pc.boxes import EGG
from .. import addresses as at
from ..rom.rulebook import SPECIES, CrystalRulebook
from ..rom.trainers import read_tactics
from .memory import Ram

PARTY_RECORD, BOX_RECORD, BATTLE_RECORD = 48, 32, 32
TUTORIAL, CONTEST = 3, 6  # values of wBattleType
_NO_ESCAPE = (7, 9, 11, 12)
_HELD_FAST = 0x80
_STAGES = (1.0, 0.33, 0.36, 0.43, 0.5, 0.6, 0.75, 1.0, 1.33, 1.66, 2.0, 2.33, 2.66, 3.0)  # 7 is unchanged


def _stats(record: bytes) -> Stats:
    return Stats(*struct.unpack(">5H", record))


class CreatureReader:
    """Decodes the records of creatures into `Creature` and `Battle`.

    The game's lists have a *slot* for each creature or egg. A *place* counts only those that have hatched.
    """

    def __init__(self, rules: CrystalRulebook, ram: Ram) -> None:
        self._rules, self._ram = rules, ram
        self.decode = lru_cache(maxsize=64)(self._read_member)

    def _read_member(self, record: bytes) -> Creature | None:
        """None for a record that the game has not finished writing."""
        if not 0 < record[0] <= SPECIES:
            return None
        species = self._rules.species_names[record[0]]
        member = replace(
            self._rules.typical(species, record[31]),  # a box keeps no stats
            moves=self._rules.known_moves(record[2:6], record[23:27]),
            experience=int.from_bytes(record[8:11]),
            mark=int.from_bytes(record[6:8] + record[21:23]),  # its first trainer, and its genes
            held=self._rules.item_names.get(record[1]),
            friendship=record[27],
        )
        if len(record) == BOX_RECORD:
            return member
        hp, max_hp = struct.unpack(">2H", record[34:38])
        if not max_hp:
            return None
        return replace(
            member,
            hp=min(hp, max_hp),
            max_hp=max_hp,
            stats=_stats(record[38:]),
            status=decode_status(record[32]),
        )

    def _slots(self, count: int, most: int) -> list[int]:
        listed = self._ram.read(count + 1, min(most, self._ram[count]))
        return [slot for slot, species in enumerate(listed) if species != EGG]

    def _team(self, first: int, slots: list[int], size: int) -> tuple[Creature, ...]:
        return tuple(filter(None, (self.decode(self._ram.read(first + n * size, size)) for n in slots)))

    def party_slots(self) -> list[int]:
        return self._slots(at.wPartyCount, self._rules.party_size)

    def party(self) -> tuple[Creature, ...]:
        return self._team(at.wPartyMons, self.party_slots(), PARTY_RECORD)

    def eggs(self) -> int:
        return min(self._rules.party_size, self._ram[at.wPartyCount]) - len(self.party_slots())

    def place_of(self, slot: int) -> int:
        return sum(one < slot for one in self.party_slots())

    def _fighter(self, address: int, plain: int, stages: int, disabled: int) -> Creature:
        """A creature in battle, from the addresses of its record, plain stats, stages and disabled move."""
        ram = self._ram
        record = ram.read(address, BATTLE_RECORD)
        stats, unboosted = _stats(record[20:30]), _stats(ram.read(plain, 10))
        return Creature(
            self._rules.species_names[record[0]],
            record[13],
            int.from_bytes(record[16:18]),
            int.from_bytes(record[18:20]),
            stats,
            self._rules.types(record[30:32]),
            self._rules.known_moves(record[2:6], record[8:12], disabled_move=ram[disabled]),
            decode_status(record[14]),
            unboosted=None if unboosted == stats else unboosted,
            aim=_STAGES[ram[stages + 5]],
            evasion=_STAGES[ram[stages + 6]],
            held=self._rules.item_names.get(record[1]),
            friendship=record[12],
        )

    def battle(self) -> Battle:
        ram = self._ram
        wild, out = ram[at.wBattleMode] == WILD, ram[at.wCurOTMon]
        mine = self._fighter(at.wBattleMon, at.wPlayerStats, at.wPlayerStatLevels, at.wDisabledMove)
        foe = self._fighter(at.wEnemyMon, at.wEnemyStats, at.wEnemyStatLevels, at.wEnemyDisabledMove)
        others = [] if wild else [slot for slot in range(ram[at.wOTPartyCount]) if slot != out]
        reserves = tuple(one for one in self._team(at.wOTPartyMons, others, PARTY_RECORD) if one.hp)
        if not foe.hp:
            foe, reserves = next_foe(foe, reserves)
        has_room = ram[at.wPartyCount] < self._rules.party_size or ram[at.sBoxCount] < BOX_SIZE
        loose = not (ram[at.wPlayerWrapCount] or ram[at.wEnemySubStatus5] & _HELD_FAST)
        kind = ram[at.wBattleType]
        return Battle(
            wild,
            self.place_of(ram[at.wCurBattleMon]),
            mine,
            foe,
            reserves,
            catchable=wild and has_room and kind != CONTEST,  # what is caught there is only judged
            can_flee=kind == CONTEST or (loose and kind not in _NO_ESCAPE),
            can_switch=loose,
            tactics=Tactics() if wild else self._tactics(),
        )

    def _tactics(self) -> Tactics:
        ram = self._ram
        top_level = max(
            ram[at.wOTPartyMons + slot * PARTY_RECORD + 31] for slot in range(ram[at.wOTPartyCount])
        )
        return read_tactics(self._rules, ram[at.wTrainerClass], top_level, ram.read(at.wEnemyTrainerItem1, 2))

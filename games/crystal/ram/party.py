"""Creatures as memory holds them: in the party, in the box and in battle."""

import struct
from dataclasses import replace
from functools import lru_cache

from ....bridge.creatures import Creature, KnownMove, Stats, Status
from ....bridge.snapshot import Battle
from .. import addresses as at
from ..rom.items import STATUS_BITS
from ..rom.rulebook import SPECIES, CrystalRulebook
from .memory import Ram

PARTY_RECORD, BOX_RECORD, BATTLE_RECORD, BOX_SIZE = 48, 32, 32, 20
EGG, WILD = 0xFD, 1
TUTORIAL, CONTEST = 3, 6  # values of wBattleType
_NO_ESCAPE = (7, 9, 11, 12)
_HELD_FAST = 0x80
_STAGES = (1.0, 0.33, 0.36, 0.43, 0.5, 0.6, 0.75, 1.0, 1.33, 1.66, 2.0, 2.33, 2.66, 3.0)  # 7 is unchanged


def _stats(record: bytes) -> Stats:
    return Stats(*struct.unpack(">5H", record))


def _status(code: int) -> Status:
    return next((status for status, bits in STATUS_BITS.items() if code & bits), Status.NONE)


class CreatureReader:
    """The game's lists have a slot for each egg. A place counts only those that have hatched."""

    def __init__(self, rules: CrystalRulebook, ram: Ram) -> None:
        self._rules, self._ram = rules, ram
        self._member = lru_cache(maxsize=64)(self._read_member)

    def _moves(self, numbers: bytes, points: bytes, disabled: int = 0) -> tuple[KnownMove, ...]:
        moves = []
        for number, pp in zip(numbers, points, strict=True):
            if 0 < number < len(self._rules.move_names):
                move = self._rules.moves[self._rules.move_names[number]]
                most = move.pp + (pp >> 6) * min(7, move.pp // 5)  # the top bits count PP UPs
                moves.append(KnownMove(move.name, pp & 0x3F, most, number == disabled))
        return tuple(moves)

    def _read_member(self, record: bytes) -> Creature | None:
        """None for a record that the game has not finished writing."""
        if not 0 < record[0] <= SPECIES:
            return None
        species = self._rules.species_names[record[0]]
        member = replace(
            self._rules.typical(species, record[31]),  # a box keeps no stats
            moves=self._moves(record[2:6], record[23:27]),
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
            member, hp=min(hp, max_hp), max_hp=max_hp, stats=_stats(record[38:]), status=_status(record[32])
        )

    def _slots(self, count: int, most: int) -> list[int]:
        listed = self._ram.read(count + 1, min(most, self._ram[count]))
        return [slot for slot, species in enumerate(listed) if species != EGG]

    def _team(self, first: int, slots: list[int], size: int) -> tuple[Creature, ...]:
        return tuple(filter(None, (self._member(self._ram.read(first + n * size, size)) for n in slots)))

    def party_slots(self) -> list[int]:
        return self._slots(at.wPartyCount, self._rules.party_size)

    def box_slots(self) -> list[int]:
        return self._slots(at.sBoxCount, BOX_SIZE)

    def party(self) -> tuple[Creature, ...]:
        return self._team(at.wPartyMons, self.party_slots(), PARTY_RECORD)

    def stored(self) -> tuple[Creature, ...]:
        return self._team(at.sBoxMons, self.box_slots(), BOX_RECORD)

    def eggs(self) -> int:
        return min(self._rules.party_size, self._ram[at.wPartyCount]) - len(self.party_slots())

    def place_of(self, slot: int) -> int:
        return sum(one < slot for one in self.party_slots())

    def _fighter(self, address: int, plain: int, stages: int, disabled: int) -> Creature:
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
            self._moves(record[2:6], record[8:12], ram[disabled]),
            _status(record[14]),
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
        if not foe.hp:  # both fainted at once, and the player is asked first
            foe, reserves = reserves[0] if reserves else replace(foe, hp=1), reserves[1:]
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
        )

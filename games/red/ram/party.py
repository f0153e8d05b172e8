"""Creatures as memory holds them: in the party, in a box and in battle."""

import struct
from dataclasses import dataclass, replace
from functools import lru_cache

from ....bridge.creatures import Badges, Counters, Creature, Stats, Volatile
from ....bridge.game import Memory
from ....bridge.opponents import Tactics
from ....bridge.snapshot import Battle
from ...pokemon.creatures import BOX_SIZE, WILD, SideAddresses, decode_stages, decode_status, next_foe
from ..rom.rulebook import AIM_FACTORS, RedRulebook, badges
from ..rom.trainers import read_tactics

PARTY_RECORD, BOX_RECORD, BATTLE_RECORD = 44, 33, 29
SAFARI = 2  # a value of wBattleType
# By the bit in a creature's three bytes of battle status.
_VOLATILES = {
    7: Volatile.CONFUSED,
    9: Volatile.MISTED,
    10: Volatile.FOCUSED,
    12: Volatile.SUBSTITUTE,
    14: Volatile.RAGING,
    15: Volatile.SEEDED,
    16: Volatile.BADLY_POISONED,
    17: Volatile.SPECIAL_SCREEN,
    18: Volatile.PHYSICAL_SCREEN,
}
_BIDING, _MID_MOVE = 0x0001, 0x6033  # a bide, a rampage, charging, a trap, recharging or a rage


_SIDE_SYMBOLS = (
    *("MonUnmodifiedAttack", "MonStatMods", "DisabledMove", "BattleStatus1", "ToxicCounter", "SelectedMove"),
    *("UsedMove", "BideAccumulatedDamage"),
)


@dataclass(frozen=True)
class _Side(SideAddresses):
    toxic: int
    selected_move: int
    used_move: int
    bide_damage: int


def _stats(record: bytes) -> Stats:
    attack, defense, speed, special = struct.unpack(">4H", record)
    return Stats(attack, defense, speed, special, special)


class CreatureReader:
    """Decodes the records of creatures into `Creature` and `Battle`."""

    def __init__(self, rules: RedRulebook, memory: Memory) -> None:
        self._rules, self._memory, self._at = rules, memory, rules.at
        self.decode = lru_cache(maxsize=64)(self._read_member)
        self._team = lru_cache(maxsize=8)(self._read_team)
        self._mine, self._theirs = (
            _Side(
                getattr(rules.at, record),
                *(getattr(rules.at, f"w{side}{name}") for name in _SIDE_SYMBOLS),
            )
            for side, record in (("Player", "wBattleMon"), ("Enemy", "wEnemyMon"))
        )

    def _bytes(self, address: int, size: int) -> bytes:
        return bytes(self._memory[address : address + size])

    def _read_member(self, record: bytes) -> Creature | None:
        """None for a record that the game has not finished writing."""
        if (species := self._rules.species_names.get(record[0])) is None:
            return None
        if len(record) == PARTY_RECORD:
            level, max_hp, stats = record[33], int.from_bytes(record[34:36]), _stats(record[36:])
        else:  # a box keeps no stats
            typical = self._rules.typical(species, record[3])
            level, max_hp, stats = typical.level, typical.max_hp, typical.stats
        if not max_hp:
            return None
        return Creature(
            species,
            level,
            min(max_hp, int.from_bytes(record[1:3])),
            max_hp,
            stats,
            self._rules.types(record[5:7]),
            self._rules.known_moves(record[8:12], record[29:33]),
            decode_status(record[4]),
            int.from_bytes(record[14:17]),
            mark=int.from_bytes(record[12:14] + record[27:29]),  # its first trainer, and its genes
        )

    def team(self, first: int, count: int, size: int = PARTY_RECORD) -> tuple[Creature, ...]:
        return self._team(self._bytes(first, count * size), size) if count else ()

    def _read_team(self, records: bytes, size: int) -> tuple[Creature, ...]:
        members = (self.decode(records[start : start + size]) for start in range(0, len(records), size))
        return tuple(filter(None, members))

    def badges(self) -> Badges:
        return badges(self._memory[self._at.wObtainedBadges])

    def _fighter(self, side: _Side) -> Creature:
        record, memory = self._bytes(side.record, BATTLE_RECORD), self._memory
        stats, unboosted = _stats(record[17:25]), _stats(self._bytes(side.plain_stats, 8))
        *staged, special, aim, evasion = decode_stages(self._bytes(side.stages, 6))
        status = int.from_bytes(self._bytes(side.status, 3), "little")
        return Creature(
            self._rules.species_names[record[0]],
            record[14],
            int.from_bytes(record[1:3]),
            int.from_bytes(record[15:17]),
            stats,
            self._rules.types(record[5:7]),
            self._rules.known_moves(record[8:12], record[25:29], disabled_place=memory[side.disabled] >> 4),
            decode_status(record[4]),
            unboosted=None if unboosted == stats else unboosted,
            aim=AIM_FACTORS[aim + 6],
            evasion=AIM_FACTORS[evasion + 6],
            stages=(*staged, special, special, aim, evasion),
            volatiles=frozenset(volatile for bit, volatile in _VOLATILES.items() if status >> bit & 1),
            badges=self.badges() if side is self._mine else Badges(),
            turns=0 if side is self._mine else memory[self._at.wAILayer2Encouragement],
            counters=self._counters(side, status),
        )

    def _counters(self, side: _Side, status: int) -> Counters:
        memory, name, stored = self._memory, self._rules.move_name, 0
        if status & _BIDING:
            stored = int.from_bytes(self._bytes(side.bide_damage, 2))
            speeds = [self._bytes(one.record + 21, 2) for one in (self._mine, self._theirs)]
            if speeds[side is self._theirs] > speeds[side is self._mine]:  # the last hit is not yet added
                stored += int.from_bytes(self._bytes(self._at.wDamage, 2))
        return Counters(
            ongoing=name(memory[side.selected_move]) if status & _MID_MOVE else None,
            last_move=name(memory[side.used_move]),
            stored=stored,
            toxic=memory[side.toxic] * (status >> 16 & 1),
        )

    def battle(self, party: tuple[Creature, ...], ghost: bool) -> Battle:
        memory = self._memory
        wild, safari = memory[self._at.wIsInBattle] == WILD, memory[self._at.wBattleType] == SAFARI
        foe = self._fighter(self._theirs)
        has_room = len(party) < self._rules.party_size or memory[self._at.wBoxCount] < BOX_SIZE
        if safari:
            return Battle(True, 0, party[0], foe, catchable=has_room, can_fight=False)
        mine = self._fighter(self._mine)
        others = () if wild else self.team(self._at.wEnemyMons, memory[self._at.wEnemyPartyCount])
        out = memory[self._at.wEnemyMonPartyPos]
        reserves = tuple(one for place, one in enumerate(others) if one.hp and place != out)
        if not foe.hp:
            foe, reserves = next_foe(foe, reserves)
        member = memory[self._at.wPlayerMonNumber]
        return Battle(
            wild,
            member,
            mine,
            foe,
            reserves,
            catchable=wild and has_room and not ghost,
            can_fight=not ghost,
            tactics=Tactics() if wild else self._tactics(),
        )

    def _tactics(self) -> Tactics:
        tactics = read_tactics(self._rules, self._memory[self._at.wTrainerClass])
        # The count is 255 until the trainer first thinks of an item for this creature.
        return replace(tactics, items=tactics.items[: self._memory[self._at.wAICount]])

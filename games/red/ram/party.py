"""Creatures as memory holds them: in the party, in a box and in battle."""

import struct
from dataclasses import replace
from functools import lru_cache

from ....bridge.creatures import Creature, Stats
from ....bridge.game import Memory
from ....bridge.opponents import Tactics
from ....bridge.snapshot import Battle
from ...pokemon.creatures import BOX_SIZE, WILD, decode_status, next_foe
from ..rom.rulebook import RedRulebook
from ..rom.trainers import read_tactics

PARTY_RECORD, BOX_RECORD, BATTLE_RECORD = 44, 33, 29
SAFARI = 2  # a value of wBattleType
_STAGES = (1.0, 0.25, 0.28, 0.33, 0.4, 0.5, 0.66, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)  # 7 is unchanged


def _stats(record: bytes) -> Stats:
    attack, defense, speed, special = struct.unpack(">4H", record)
    return Stats(attack, defense, speed, special, special)


class CreatureReader:
    """Decodes the records of creatures into `Creature` and `Battle`."""

    def __init__(self, rules: RedRulebook, memory: Memory) -> None:
        self._rules, self._memory, self._at = rules, memory, rules.at
        self.decode = lru_cache(maxsize=64)(self._read_member)
        self._team = lru_cache(maxsize=8)(self._read_team)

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

    def _fighter(self, address: int, plain: int, stages: int, disabled: int) -> Creature:
        """A creature in battle, from the addresses of its record, plain stats, stages and disabled move."""
        record, memory = self._bytes(address, BATTLE_RECORD), self._memory
        stats, unboosted = _stats(record[17:25]), _stats(self._bytes(plain, 8))
        return Creature(
            self._rules.species_names[record[0]],
            record[14],
            int.from_bytes(record[1:3]),
            int.from_bytes(record[15:17]),
            stats,
            self._rules.types(record[5:7]),
            self._rules.known_moves(record[8:12], record[25:29], disabled_place=memory[disabled] >> 4),
            decode_status(record[4]),
            unboosted=None if unboosted == stats else unboosted,
            aim=_STAGES[memory[stages + 4]],
            evasion=_STAGES[memory[stages + 5]],
        )

    def battle(self, party: tuple[Creature, ...], ghost: bool) -> Battle:
        memory = self._memory
        wild, safari = memory[self._at.wIsInBattle] == WILD, memory[self._at.wBattleType] == SAFARI
        foe = self._fighter(
            self._at.wEnemyMon,
            self._at.wEnemyMonUnmodifiedAttack,
            self._at.wEnemyMonStatMods,
            self._at.wEnemyDisabledMove,
        )
        has_room = len(party) < self._rules.party_size or memory[self._at.wBoxCount] < BOX_SIZE
        if safari:
            return Battle(True, 0, party[0], foe, catchable=has_room, can_fight=False)
        mine = self._fighter(
            self._at.wBattleMon,
            self._at.wPlayerMonUnmodifiedAttack,
            self._at.wPlayerMonStatMods,
            self._at.wPlayerDisabledMove,
        )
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

"""Creatures as memory holds them: in the party, in the box and in battle."""

import struct
from dataclasses import dataclass, replace
from functools import lru_cache

from ....bridge.creatures import Badges, Counters, Creature, Stats, Volatile
from ....bridge.opponents import Tactics
from ....bridge.snapshot import Battle
from ...pokemon.creatures import BOX_SIZE, WILD, SideAddresses, decode_stages, decode_status, next_foe
from ...pokemon.pc.boxes import EGG
from .. import addresses as at
from ..rom.rulebook import AIM_FACTORS, SPECIES, CrystalRulebook
from ..rom.trainers import read_tactics
from .memory import Ram

PARTY_RECORD, BOX_RECORD, BATTLE_RECORD = 48, 32, 32
TUTORIAL, CONTEST = 3, 6  # values of wBattleType
_NO_ESCAPE = (7, 9, 11, 12)
_HELD_FAST = 0x80
# By the bit in a creature's five bytes of status, and then its side's byte of screens.
_VOLATILES = {
    0: Volatile.NIGHTMARE,
    1: Volatile.CURSED,
    7: Volatile.INFATUATED,
    8: Volatile.CURLED,
    23: Volatile.CONFUSED,
    25: Volatile.MISTED,
    26: Volatile.FOCUSED,
    28: Volatile.SUBSTITUTE,
    30: Volatile.RAGING,
    31: Volatile.SEEDED,
    32: Volatile.BADLY_POISONED,
    38: Volatile.BONDED,
    40: Volatile.SPIKES,
    42: Volatile.SAFEGUARD,
    43: Volatile.SPECIAL_SCREEN,
    44: Volatile.PHYSICAL_SCREEN,
}
_PERISHING, _ROLLING, _BIDING, _RAGING, _BADLY_POISONED, _ENCORED = (
    1 << bit for bit in (4, 6, 16, 30, 32, 36)
)
_MID_MOVE = _ROLLING | _BIDING | 1 << 17 | 1 << 20 | 1 << 29  # also a rampage, charging and recharging
_WEATHERS = {1: Volatile.RAIN, 2: Volatile.SUN, 3: Volatile.SANDSTORM}


@dataclass(frozen=True)
class _Side(SideAddresses):
    screens: int
    bound: int
    turns: int
    counts: int  # of a rollout, confusion, poison, a disabled move, an encore, perishing, cuts and guards
    rage: int
    bide_damage: int
    last_move: int
    delayed_turns: int
    delayed_damage: int


_MINE = _Side(
    *(at.wBattleMon, at.wPlayerStats, at.wPlayerStatLevels, at.wDisabledMove, at.wPlayerSubStatus1),
    *(at.wPlayerScreens, at.wPlayerWrapCount, at.wPlayerTurnsTaken, at.wPlayerRolloutCount),
    *(at.wPlayerRageCounter, at.wPlayerDamageTaken, at.wLastPlayerMove),
    *(at.wPlayerFutureSightCount, at.wPlayerFutureSightDamage),
)
_THEIRS = _Side(
    *(at.wEnemyMon, at.wEnemyStats, at.wEnemyStatLevels, at.wEnemyDisabledMove, at.wEnemySubStatus1),
    *(at.wEnemyScreens, at.wEnemyWrapCount, at.wEnemyTurnsTaken, at.wEnemyRolloutCount),
    *(at.wEnemyRageCounter, at.wEnemyDamageTaken, at.wLastEnemyMove),
    *(at.wEnemyFutureSightCount, at.wEnemyFutureSightDamage),
)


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
            genes=int.from_bytes(record[21:23]),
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

    def badges(self) -> Badges:
        return self._rules.badges(self._ram[at.wJohtoBadges] | self._ram[at.wKantoBadges] << 8)

    def _fighter(self, side: _Side) -> Creature:
        ram, rules = self._ram, self._rules
        record, stages = ram.read(side.record, BATTLE_RECORD), decode_stages(ram.read(side.stages, 7))
        stats, unboosted = _stats(record[20:30]), _stats(ram.read(side.plain_stats, 10))
        status = int.from_bytes(ram.read(side.status, 5), "little") | ram[side.screens] << 40
        volatiles = [volatile for bit, volatile in _VOLATILES.items() if status >> bit & 1]
        volatiles += [one for number, one in _WEATHERS.items() if number == ram[at.wBattleWeather]]
        volatiles += [Volatile.BOUND] * bool(ram[side.bound])
        moves = rules.known_moves(record[2:6], record[8:12], disabled_move=ram[side.disabled])
        counters = self._counters(side, status)
        if status & _ENCORED and counters.last_move in [move.name for move in moves]:
            moves = tuple(move._replace(disabled=move.name != counters.last_move) for move in moves)
        return Creature(
            rules.species_names[record[0]],
            record[13],
            int.from_bytes(record[16:18]),
            int.from_bytes(record[18:20]),
            stats,
            rules.types(record[30:32]),
            moves,
            decode_status(record[14]),
            unboosted=None if unboosted == stats else unboosted,
            aim=AIM_FACTORS[stages[5] + 6],
            evasion=AIM_FACTORS[stages[6] + 6],
            held=rules.item_names.get(record[1]),
            friendship=record[12],
            stages=stages,
            volatiles=frozenset(volatiles),
            badges=self.badges() if side is _MINE else Badges(),
            genes=int.from_bytes(record[6:8]),
            turns=ram[side.turns],
            counters=counters,
        )

    def _counters(self, side: _Side, status: int) -> Counters:
        """Only those that a player could keep: the byte for a rollout is a rampage's secret length too."""
        ram, last = self._ram, self._rules.move_name(self._ram[side.last_move])
        rolls, _, toxic, _, _, perish, cuts, guards = ram.read(side.counts, 8)
        streak = rolls if status & _ROLLING else ram[side.rage] if status & _RAGING else cuts or guards
        waiting = max(0, ram[side.delayed_turns] - 1)
        return Counters(
            ongoing=last if status & _MID_MOVE else None,
            last_move=last,
            streak=streak,
            stored=int.from_bytes(ram.read(side.bide_damage, 2)) if status & _BIDING else 0,
            toxic=toxic if status & _BADLY_POISONED else 0,
            perish=perish if status & _PERISHING else 0,
            delayed=(waiting, int.from_bytes(ram.read(side.delayed_damage, 2)) if waiting else 0),
        )

    def battle(self) -> Battle:
        ram = self._ram
        wild, out = ram[at.wBattleMode] == WILD, ram[at.wCurOTMon]
        mine, foe = self._fighter(_MINE), self._fighter(_THEIRS)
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

"""Species, moves and the type chart from the cartridge, and the second generation's formulas."""

from enum import IntEnum
from typing import NamedTuple

from ....bridge.creatures import Creature, Damage, Effect, Move, Species, Stats, Status
from ....bridge.facts import Ability
from ...banks import Image
from ...pokemon.rulebook import (
    FIRST_SPECIAL_TYPE,
    PokemonRulebook,
    base_damage,
    highest_roll,
    lowest_roll,
    opposed_stats,
    status_move_works,
)
from ...pokemon.text import END
from .. import addresses as at
from .items import HMS, TMS, Pocket, read_items
from .text import decode

MOVES = SPECIES = 251
TYPES, SPECIES_RECORD = 28, 32
_HM_ABILITIES = (
    *(Ability.CUT, Ability.FLY, Ability.SWIM, Ability.PUSH),
    *(Ability.LIGHT, Ability.CALM, Ability.CLIMB),
)
_SMASHING_TM = 7
_CRITICAL, _OFTEN_CRITICAL = 17 / 256, 1 / 4


class _EffectId(IntEnum):
    """The cartridge's numbers for what a move does, where that changes its damage."""

    DREAM = 8
    SURE_HIT = 17
    FLURRY = 29
    ONE_BLOW = 38
    HALVE = 40
    FIXED = 41
    TWICE = 44
    TWIN = 77
    LEVEL = 87
    WAVE = 88
    SNORE = 92
    SPARE = 101
    RETURN = 121
    FRUSTRATION = 123


_EFFECTS = {
    **dict.fromkeys((39, 75, 145, 148, 151), Effect.CHARGE),
    **dict.fromkeys((32, 132, 133, 134), Effect.RESTORE),
    **dict.fromkeys((27, 117), Effect.RAMPAGE),
    **dict.fromkeys((33, 66), Effect.POISON),
    1: Effect.SLEEP,
    3: Effect.DRAIN,
    7: Effect.SACRIFICE,
    48: Effect.RECOIL,
    67: Effect.PARALYSE,
    80: Effect.RECHARGE,
    103: Effect.FIRST,
    155: Effect.VANISH,
}
# For moves whose power the game works out as it goes: a usual one, or none where it hangs on the foe's move.
_POWERS = {
    26: 0,
    89: 0,
    144: 0,
    99: 40,
    122: 40,
    126: 71,
    135: 40,
    _EffectId.RETURN: 102,
    _EffectId.FRUSTRATION: 102,
}
_HITS: dict[int, tuple[int, int]] = {
    _EffectId.FLURRY: (2, 5),
    _EffectId.TWICE: (2, 2),
    _EffectId.TWIN: (2, 2),
}


class Growth(NamedTuple):
    """A species' catch rate and experience curve."""

    catch_rate: int
    curve: int


class CrystalRulebook(PokemonRulebook):
    """The `Rulebook` for Crystal: species, moves and items, and the damage and catch formulas."""

    friendship = 70

    def __init__(self, rom: Image) -> None:
        self.rom = rom
        self.type_names = [decode(rom.until(rom.follow(at.TypeNames + 2 * n), END)) for n in range(TYPES)]
        self.move_names = ["", *map(decode, rom.strings(at.MoveNames, MOVES, END))]
        self._machine_moves = [self.move_names[number] for number in rom.read(at.TMHMMoves, TMS + HMS)]
        self._abilities = dict(zip(self._machine_moves[TMS:], _HM_ABILITIES, strict=True))
        self._abilities[self._machine_moves[_SMASHING_TM]] = Ability.SMASH

        listed = read_items(rom, self._machine_moves, self.type_names)
        self.item_names = {number: item.name for number, (item, _) in listed.items()}
        self.item_numbers = {name: number for number, name in self.item_names.items()}
        self.items = {item.name: item for item, _ in listed.values()}
        self.pockets = {item.name: pocket for item, pocket in listed.values()}
        self.machines = [name for name, pocket in self.pockets.items() if pocket is Pocket.MACHINES]

        self._effect_ids: dict[str, int] = {}
        self.moves = {name: self._read_move(number) for number, name in enumerate(self.move_names) if name}
        self._often_critical = {self.move_names[number] for number in rom.until(at.CriticalHitMoves)}
        # A marker in the chart sets apart the immunities that one move can lift.
        chart = rom.until(at.TypeMatchups).replace(b"\xfe", b"")
        self._chart = {
            (self.type_names[attack], self.type_names[defence]): tenths
            for attack, defence, tenths in zip(chart[::3], chart[1::3], chart[2::3], strict=True)
        }
        names = (rom.read(at.PokemonNames + 10 * n, 10).split(bytes([END]))[0] for n in range(SPECIES))
        self.species_names = ["", *map(decode, names)]
        self.growth: dict[str, Growth] = {}
        self.learnsets = {}
        self.species = {name: self._read_species(n) for n, name in enumerate(self.species_names) if name}

    def _read_move(self, number: int) -> Move:
        name = self.move_names[number]
        _, effect_id, power, kind, accuracy, pp = self.rom.read(at.Moves + 7 * (number - 1), 6)
        self._effect_ids[name] = effect_id
        power = _POWERS.get(effect_id, power or int(effect_id == _EffectId.ONE_BLOW))
        effect = _EFFECTS.get(effect_id, Effect.NONE if power else Effect.OTHER)
        chance = 1.0 if effect_id == _EffectId.SURE_HIT or accuracy == 255 else accuracy / 256
        special = kind >= FIRST_SPECIAL_TYPE
        return Move(
            name, self.type_names[kind], power, chance, pp, special, effect, self._abilities.get(name)
        )

    def _read_species(self, number: int) -> Species:
        rom, name = self.rom, self.species_names[number]
        row = rom.read(at.BaseData + SPECIES_RECORD * (number - 1), SPECIES_RECORD)
        offset, stones = rom.follow(at.EvosAttacksPointers + 2 * (number - 1)), set()
        while method := rom.image[offset]:
            if method == 2:
                stones.add(self.item_names[rom.image[offset + 1]])
            offset += 4 if method == 5 else 3
        learns = [(level, self.move_names[move]) for level, move in rom.rows(offset + 1, 2, end=0)]
        self.growth[name], self.learnsets[name] = Growth(row[9], row[22]), learns
        machines = int.from_bytes(row[24:], "little")
        return Species(
            name,
            self.types(row[7:9]),
            base_hp=row[1],
            base=Stats(*row[2:7]),
            base_experience=row[10],
            teachable=frozenset(move for bit, move in enumerate(self._machine_moves) if machines >> bit & 1),
            evolves_with=frozenset(stones),
        )

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        """Weather, screens and the badges' bonus to a type are left out."""
        rule, effect_id = self.moves[move], self._effect_ids[move]
        aimed = min(1.0, rule.accuracy * attacker.aim / defender.evasion)
        chance = 1.0 if effect_id == _EffectId.SURE_HIT else aimed
        factors = [self._chart.get((rule.type, kind), 10) for kind in defender.types]
        if not rule.power:
            immune = rule.effect is not Effect.SLEEP and 0 in factors
            return Damage(0, 0, chance if status_move_works(rule, defender, immune) else 0.0)
        sleeper = (
            defender if effect_id == _EffectId.DREAM else attacker if effect_id == _EffectId.SNORE else None
        )
        if 0 in factors or (sleeper and sleeper.status is not Status.ASLEEP):
            return Damage(0, 0, 0.0)
        match effect_id:
            case _EffectId.FIXED | _EffectId.LEVEL | _EffectId.HALVE:
                amount = rule.power if effect_id == _EffectId.FIXED else attacker.level
                amount = max(1, defender.hp // 2) if effect_id == _EffectId.HALVE else amount
                return Damage(amount, amount, chance)
            case _EffectId.WAVE:
                return Damage(1, attacker.level * 3 // 2, chance)
            case _EffectId.ONE_BLOW:
                return Damage(defender.hp, defender.hp, chance * (attacker.level >= defender.level))
            case _EffectId.RETURN | _EffectId.FRUSTRATION:
                fond = effect_id == _EffectId.RETURN
                power = (attacker.friendship if fond else 255 - attacker.friendship) * 2 // 5
            case _:
                power = rule.power
        high, critical = (self._highest(attacker, defender, rule, power, factors, times) for times in (1, 2))
        low = lowest_roll(high)
        if effect_id == _EffectId.SPARE:
            low, high, critical = (min(amount, defender.hp - 1) for amount in (low, high, critical))
        fewest, most = _HITS.get(effect_id, (1, 1))
        odds = _OFTEN_CRITICAL if move in self._often_critical else _CRITICAL
        return Damage(low * fewest, high * most, chance, odds, critical * most)

    def _highest(
        self, attacker: Creature, defender: Creature, move: Move, power: int, factors: list[int], times: int
    ) -> int:
        """The highest roll. `times` is 2 for a critical hit, and else 1."""
        attack, defence = opposed_stats(move, attacker.stats, defender.stats)
        if times > 1:  # a critical hit ignores boosts and drops if they would weaken it
            plain = opposed_stats(
                move, attacker.unboosted or attacker.stats, defender.unboosted or defender.stats
            )
            if attack * plain[1] < plain[0] * defence:
                attack, defence = plain
        base = base_damage(move, power, attacker.level, attack, defence)
        if attacker.held and self.items[attacker.held].favours == move.type:
            base = base * 11 // 10
        return highest_roll(base * times, move, attacker, factors, least=1)

    def catch_chance(self, target: Creature, ball: str) -> float:
        """Kurt's balls count as plain ones."""
        if (grade := self.items[ball].amount) > 3:
            return 1.0
        rate = min(255, self.growth[target.species].catch_rate * (grade + 1) // 2)
        holding = max(1, (3 * target.max_hp - 2 * target.hp) * rate // (3 * target.max_hp))
        return (min(255, holding + 10 * (target.status in (Status.ASLEEP, Status.FROZEN))) + 1) / 256

"""Species, moves and the type chart from the cartridge, and the first generation's formulas."""

from dataclasses import replace
from functools import cache

from ....bridge.creatures import (
    Badges,
    Creature,
    Damage,
    Effect,
    Mechanics,
    Move,
    Species,
    Stats,
    Status,
    Volatile,
)
from ....bridge.facts import Ability
from ...pokemon.rulebook import (
    FIRST_SPECIAL_TYPE,
    LOWEST_ROLL,
    PokemonRulebook,
    base_damage,
    capped,
    highest_roll,
    lowest_roll,
    opposed_stats,
    screened,
    status_move_works,
)
from ...pokemon.text import END
from .image import Rom
from .items import HMS, TMS, read_items
from .moves import DREAM, FIXED, HALVE, ONE_BLOW, SURE_HIT, habit_moves, with_roles
from .text import decode

MOVES, SPECIES_NUMBERS, LAST_LISTED = 165, 190, 150
TYPES = 27
HM_ABILITIES = (Ability.CUT, Ability.FLY, Ability.SWIM, Ability.PUSH, Ability.LIGHT)

_FIXED_DAMAGE, _WAVE, _STRUGGLE = {49: 20, 82: 40}, 149, 165  # by the move's number
# By a badge's bit.
_BADGE_STATS = {0: ("attack",), 2: ("defense",), 4: ("speed",), 6: ("special_attack", "special_defense")}
AIM_FACTORS = (0.25, 0.28, 0.33, 0.4, 0.5, 0.66, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)


@cache
def badges(bits: int) -> Badges:
    return Badges(frozenset(stat for bit, stats in _BADGE_STATS.items() if bits >> bit & 1 for stat in stats))


class RedRulebook(PokemonRulebook):
    """The `Rulebook` for Red and Blue: species, moves and items, and the damage and catch formulas."""

    def __init__(self, rom: Rom) -> None:
        super().__init__()
        self.rom, self.at = rom, rom.at
        self.type_names = [self._text(rom.follow(self.at.TypeNames + 2 * number)) for number in range(TYPES)]
        self.move_names = ["", *rom.names(self.at.MoveNames, MOVES)]
        self._machine_moves = [
            self.move_names[number] for number in rom.read(self.at.TechnicalMachines, TMS + HMS)
        ]
        self.item_by_number = read_items(rom, self._machine_moves)
        self.item_numbers = {item.name: number for number, item in self.item_by_number.items()}
        self.items = {item.name: item for item in self.item_by_number.values()}
        self._move_numbers = {name: number for number, name in enumerate(self.move_names)}
        self._effect_numbers: dict[str, int] = {}
        self.moves = {name: self._read_move(name) for name in self.move_names[1:]}
        for name, move in self.moves.items():
            if move.variants:  # it becomes any other move
                others = (one for one in list(self.moves.values())[: _STRUGGLE - 1] if one is not move)
                self.moves[name] = replace(move, variants=tuple(others))
        self._often_critical = {self.move_names[number] for number in rom.until(self.at.HighCriticalMoves)}
        self.chart = {
            (self.type_names[attack], self.type_names[defence]): tenths
            for attack, defence, tenths in rom.rows(self.at.TypeEffects, 3)
        }
        self.mechanics = Mechanics(
            struggle=self.move_names[_STRUGGLE],
            aim_factors=AIM_FACTORS,
            crash_share=0.0,  # the game has cleared the damage by then
            lowest_roll=LOWEST_ROLL,
            endless_rage=True,
            foe_drops_fail=1 / 4,
            stats_drift=True,
            type_chart={pair: tenths / 10 for pair, tenths in self.chart.items()},
            habit_moves=habit_moves(self._effect_numbers),
        )
        self.species_names: dict[int, str] = {}
        self.species, self.learnsets = {}, {}
        self._catch_rates: dict[str, int] = {}
        for index, listed in enumerate(rom.read(self.at.PokedexOrder, SPECIES_NUMBERS)):
            if listed:
                self._read_species(index, listed)

    def _text(self, offset: int, limit: int = 20) -> str:
        return decode(self.rom.read(offset, limit).split(bytes([END]))[0])

    def _read_move(self, name: str) -> Move:
        number = self._move_numbers[name]
        _, effect, power, kind, accuracy, pp = self.rom.read(self.at.Moves + 6 * (number - 1), 6)
        self._effect_numbers[name] = effect
        ability = dict(zip(self._machine_moves[TMS:], HM_ABILITIES, strict=True)).get(name)
        chance = 1.0 if effect == SURE_HIT else accuracy / 256
        move = Move(
            name, self.type_names[kind], power, chance, pp, kind >= FIRST_SPECIAL_TYPE, ability=ability
        )
        return with_roles(move, number, effect, self.move_names, self.type_names)

    def _read_species(self, index: int, listed: int) -> None:
        rom = self.rom
        name = self._text(self.at.MonsterNames + 10 * index, 10)
        row = rom.read(
            self.at.BaseStats + 28 * (listed - 1) if listed <= LAST_LISTED else self.at.MewBaseStats, 28
        )
        machines = int.from_bytes(row[20:27], "little")
        offset = rom.follow(self.at.EvosMovesPointerTable + 2 * index)
        stones = set()
        while method := rom.image[offset]:
            by_item = method == 2
            if by_item:
                stones.add(self.item_by_number[rom.image[offset + 1]].name)
            offset += 4 if by_item else 3
        learns = [(1, self.move_names[move]) for move in row[15:19] if move]
        learns += [(level, self.move_names[move]) for level, move in rom.rows(offset + 1, 2, end=0)]
        self.species_names[index + 1] = name
        self._catch_rates[name], self.learnsets[name] = row[8], learns
        self.species[name] = Species(
            name,
            self.types(row[6:8]),
            base_hp=row[1],
            base=Stats(row[2], row[3], row[4], row[5], row[5]),
            base_experience=row[9],
            teachable=frozenset(move for bit, move in enumerate(self._machine_moves) if machines >> bit & 1),
            evolves_with=frozenset(stones),
        )

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        rule, effect = self.moves[move], self._effect_numbers[move]
        chance = (
            1.0 if effect == SURE_HIT else min(255 / 256, rule.accuracy * attacker.aim / defender.evasion)
        )
        factors = self.factors(rule.type, defender.types)
        if not rule.power:
            immune = rule.effect is Effect.PARALYSE and rule.special and 0 in factors
            return Damage(0, 0, chance if status_move_works(rule, defender, immune) else 0.0)
        if effect in (FIXED, HALVE):  # these ignore the type chart
            if (number := self._move_numbers[move]) == _WAVE:
                return Damage(1, max(1, attacker.level * 3 // 2 - 1), chance)
            amount = (
                _FIXED_DAMAGE.get(number, attacker.level) if effect == FIXED else max(1, defender.hp // 2)
            )
            return Damage(amount, amount, chance)
        if 0 in factors or (effect == DREAM and defender.status is not Status.ASLEEP):
            return Damage(0, 0, 0.0)
        if effect == ONE_BLOW:
            return Damage(defender.hp, defender.hp, chance * (attacker.stats.speed >= defender.stats.speed))

        def highest(level: int, mine: Stats, theirs: Stats, screen: bool) -> int:
            attack, defence = opposed_stats(rule, mine, theirs)
            base = base_damage(rule, rule.power, level, attack, defence << screen)
            return highest_roll(capped(base), rule, attacker, factors)

        high = highest(attacker.level, attacker.stats, defender.stats, screened(rule, defender))
        if not high:  # the game calls that a miss
            return Damage(0, 0, 0.0)
        # A critical hit doubles the level and ignores boosts, drops and screens on both sides.
        plain = attacker.unboosted or attacker.stats, defender.unboosted or defender.stats
        critical = highest(2 * attacker.level, *plain, False)
        odds = self.species[attacker.species].base.speed // 2 * (8 if move in self._often_critical else 1)
        if attacker.volatiles and Volatile.FOCUSED in attacker.volatiles:
            odds //= 4  # the game shifts the wrong way
        fewest, most = rule.hits[0], rule.hits[-1]
        return Damage(lowest_roll(high) * fewest, high * most, chance, min(255, odds) / 256, critical * most)

    def catch_chance(self, target: Creature, ball: str) -> float:
        grade = self.items[ball].amount
        if grade > 3:
            return 1.0
        draws = {1: 256, 2: 201, 3: 151}[grade]
        bonus = {Status.NONE: 0, Status.ASLEEP: 25, Status.FROZEN: 25}.get(target.status, 12)
        weakness = min(255, target.max_hp * 255 // (8 if grade == 2 else 12) // max(1, target.hp // 4))
        holding = min(self._catch_rates[target.species] + 1, draws - bonus)
        return (bonus + holding * (weakness + 1) / 256) / draws

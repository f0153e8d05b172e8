"""Species, moves and the type chart from the cartridge, and the second generation's formulas."""

from dataclasses import replace
from typing import NamedTuple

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
from ...banks import Image
from ...pokemon.creatures import AVERAGE_GENES
from ...pokemon.move_roles import FIRE, FLYING, GROUND, ROCK, STEEL, WATER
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
from .. import addresses as at
from .items import HMS, TMS, Pocket, read_items
from .moves import EffectId, habit_moves, hidden_power, with_roles
from .text import decode

MOVES = SPECIES = 251
TYPES, SPECIES_RECORD = 28, 32
_HM_ABILITIES = (
    *(Ability.CUT, Ability.FLY, Ability.SWIM, Ability.PUSH),
    *(Ability.LIGHT, Ability.CALM, Ability.CLIMB),
)
_SMASHING_TM = 7
_STRUGGLE = 165
_CRITICAL_CHANCES = (17 / 256, 1 / 8, 1 / 4, 85 / 256, 1 / 2)  # by stage
AIM_FACTORS = (0.33, 0.36, 0.43, 0.5, 0.6, 0.75, 1.0, 1.33, 1.66, 2.0, 2.33, 2.66, 3.0)
# By a badge's bit. The seventh is meant to raise special defense too, which a fault all but prevents.
_BADGE_STATS = {0: "attack", 2: "speed", 4: "defense", 6: "special_attack"}
_FLAIL_POWERS = ((1, 200), (4, 150), (9, 100), (16, 80), (32, 40), (48, 20))  # by 48ths of the user's HP
# Held items that the game's code singles out, by number.
_LENS, _POWDER = 0x8C, 0x03  # critical hits are likelier; the foe's moves miss more
_KEEN = {(0x1E, 113), (0x69, 83)}  # with the species whose critical hits they make likely
_DOUBLING = {(0x76, 104, False), (0x76, 105, False), (0xA3, 25, True)}  # and whether for special moves


class Growth(NamedTuple):
    """A species' catch rate and experience curve."""

    catch_rate: int
    curve: int


class CrystalRulebook(PokemonRulebook):
    """The `Rulebook` for Crystal: species, moves and items, and the damage and catch formulas."""

    friendship = 70

    def __init__(self, rom: Image, time: int) -> None:
        """What some moves restore depends on the time of day."""
        super().__init__()
        self.rom, self._time = rom, time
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
        self._variants = {one.name: one for move in self.moves.values() for one in move.variants}
        self._effect_ids |= dict.fromkeys(self._variants.keys() - self.moves.keys(), 0)
        for name, effect_id in self._effect_ids.items():
            if effect_id == EffectId.ANY_MOVE:
                barred = {self.move_names[number] for number in rom.until(at.MetronomeExcepts)}
                others = tuple(
                    one for one in self.moves.values() if one.name not in barred and not one.variants
                )
                self.moves[name] = replace(self.moves[name], variants=others)
        self._often_critical = {self.move_names[number] for number in rom.until(at.CriticalHitMoves)}
        # A marker in the chart sets apart the immunities that one move can lift.
        chart = rom.until(at.TypeMatchups).replace(b"\xfe", b"")
        self.chart = {
            (self.type_names[attack], self.type_names[defence]): tenths
            for attack, defence, tenths in zip(chart[::3], chart[1::3], chart[2::3], strict=True)
        }
        self.mechanics = self._mechanics()
        self._badges: dict[int, Badges] = {}
        self._badge_types = [self.type_names[number] for number in rom.until(at.BadgeTypeBoosts)]
        names = (rom.read(at.PokemonNames + 10 * n, 10).split(bytes([END]))[0] for n in range(SPECIES))
        self.species_names = ["", *map(decode, names)]
        self.growth: dict[str, Growth] = {}
        self.learnsets = {}
        self.species = {name: self._read_species(n) for n, name in enumerate(self.species_names) if name}

    def _mechanics(self) -> Mechanics:
        types = self.type_names
        return Mechanics(
            ailment_share=1 / 8,
            seed_share=1 / 8,
            sleep_turns=(1, 2, 3, 4, 5, 6),
            trap_turns=(2, 3, 4, 5),
            rampage_turns=(1, 2),
            screen_turns=5,
            thaw_chance=25 / 256,
            recharges_after_knockout=True,
            foes_spend_pp=True,
            struggle=self.move_names[_STRUGGLE],
            aim_factors=AIM_FACTORS,
            struggle_recoil=1 / 4,
            lowest_roll=LOWEST_ROLL,
            rolls_each_hit=True,
            moves_on_waking=True,
            foe_drops_fail=1 / 4,
            foe_ailments_fail=1 / 4,
            type_chart={pair: tenths / 10 for pair, tenths in self.chart.items()},
            habit_moves=habit_moves(self.rom, self._effect_ids, self.move_names),
            unharmed={
                Volatile.SANDSTORM: frozenset(types[number] for number in (ROCK, GROUND, STEEL)),
                Volatile.SPIKES: frozenset({types[FLYING]}),
            },
        )

    def badges(self, bits: int) -> Badges:
        """From the sixteen bits of both regions."""
        if bits not in self._badges:
            self._badges[bits] = Badges(
                frozenset(stat for bit, stat in _BADGE_STATS.items() if bits >> bit & 1),
                frozenset(kind for bit, kind in enumerate(self._badge_types) if bits >> bit & 1),
            )
        return self._badges[bits]

    def _read_move(self, number: int) -> Move:
        name = self.move_names[number]
        _, effect_id, power, kind, accuracy, pp, odds = self.rom.read(at.Moves + 7 * (number - 1), 7)
        self._effect_ids[name] = effect_id
        chance = 1.0 if effect_id == EffectId.SURE_HIT or accuracy == 255 else accuracy / 256
        special, ability = kind >= FIRST_SPECIAL_TYPE, self._abilities.get(name)
        move = Move(name, self.type_names[kind], power, chance, pp, special, ability=ability)
        return with_roles(move, number, effect_id, odds / 256, self.move_names, self.type_names, self._time)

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
        rule, effect_id = self.moves.get(move) or self._variants[move], self._effect_ids[move]
        if effect_id == EffectId.HIDDEN_POWER:
            rule = hidden_power(rule, attacker.genes or AVERAGE_GENES, self.type_names)
        chance = self._hit_chance(attacker, defender, rule, effect_id)
        typeless = effect_id == EffectId.DELAYED or move == self.mechanics.struggle
        factors = () if typeless else self.factors(rule.type, defender.types)
        if not rule.power:
            immune = rule.effect is not Effect.SLEEP and 0 in factors
            return Damage(0, 0, chance if status_move_works(rule, defender, immune) else 0.0)
        sleeper = (
            defender if effect_id == EffectId.DREAM else attacker if effect_id == EffectId.SNORE else None
        )
        if 0 in factors or (sleeper and sleeper.status is not Status.ASLEEP):
            return Damage(0, 0, 0.0)
        match effect_id:
            case EffectId.FIXED | EffectId.LEVEL | EffectId.HALVE:
                amount = rule.power if effect_id == EffectId.FIXED else attacker.level
                amount = max(1, defender.hp // 2) if effect_id == EffectId.HALVE else amount
                return Damage(amount, amount, chance)
            case EffectId.WAVE:
                return Damage(1, max(1, attacker.level * 3 // 2 - 1), chance)
            case EffectId.ONE_BLOW:
                return Damage(defender.hp, defender.hp, chance * (attacker.level >= defender.level))
            case EffectId.FLAIL:
                power = next(
                    power for top, power in _FLAIL_POWERS if attacker.hp * 48 // attacker.max_hp <= top
                )
                amount = highest_roll(
                    self._base(attacker, defender, rule, power, 1), rule, attacker, factors, 1
                )
                return Damage(amount, amount, chance)
            case EffectId.RETURN | EffectId.FRUSTRATION:
                fond = effect_id == EffectId.RETURN
                power = (attacker.friendship if fond else 255 - attacker.friendship) * 2 // 5
            case _:
                power = rule.power
        if not power:
            return Damage(0, 0, 0.0)
        high, critical = (self._base(attacker, defender, rule, power, times, typeless) for times in (1, 2))
        if not typeless:
            high, critical = (highest_roll(base, rule, attacker, factors, 1) for base in (high, critical))
        low = lowest_roll(high)
        if effect_id == EffectId.SPARE:
            low, high, critical = (min(amount, defender.hp - 1) for amount in (low, high, critical))
        fewest, most = rule.hits[0], rule.hits[-1]
        return Damage(
            low * fewest, high * most, chance, self._critical_chance(attacker, move), critical * most
        )

    def _hit_chance(self, attacker: Creature, defender: Creature, move: Move, effect_id: int) -> float:
        accuracy = move.accuracy
        if effect_id == EffectId.SURE_HIT or (
            effect_id == EffectId.THUNDER and Volatile.RAIN in attacker.volatiles
        ):
            return 1.0
        if effect_id == EffectId.THUNDER and Volatile.SUN in attacker.volatiles:
            accuracy = 1 / 2
        elif effect_id == EffectId.ONE_BLOW:
            accuracy += max(0, attacker.level - defender.level) / 128
        dazzled = defender.held == self.item_names[_POWDER]
        return max(0.0, min(1.0, accuracy * attacker.aim / defender.evasion) - dazzled * 20 / 256)

    def _critical_chance(self, attacker: Creature, move: str) -> float:
        stage = 2 * (move in self._often_critical) + (Volatile.FOCUSED in attacker.volatiles)
        if attacker.held:
            item = self.item_numbers[attacker.held]
            stage = (
                2 if (item, self.species_names.index(attacker.species)) in _KEEN else stage + (item == _LENS)
            )
        return _CRITICAL_CHANCES[stage]

    def _base(
        self,
        attacker: Creature,
        defender: Creature,
        move: Move,
        power: int,
        times: int,
        typeless: bool = False,
    ) -> int:
        """The damage before the types' bonuses. `times` is 2 for a critical hit, and else 1."""
        own, other = (3, 4) if move.special else (0, 1)
        # A critical hit ignores stages, badges, burns and screens, unless the stages favour the attacker.
        if times > 1 and attacker.stages[own] <= defender.stages[other]:
            plain = attacker.unboosted or attacker.stats, defender.unboosted or defender.stats
            attack, defence = opposed_stats(move, *plain)
        else:
            attack, defence = opposed_stats(move, attacker.stats, defender.stats)
            defence <<= screened(move, defender)
        if held := attacker.held:
            attack <<= (
                self.item_numbers[held],
                self.species_names.index(attacker.species),
                move.special,
            ) in _DOUBLING
        base = base_damage(move, power, attacker.level, attack, defence)
        if held and self.items[held].favours == move.type:
            base = base * 11 // 10
        amount = capped(base * times)
        if typeless:
            return amount
        if attacker.volatiles:
            amount = max(1, amount * self._weather_tenths(move, attacker.volatiles) // 10)
        return amount + max(1, amount // 8) * (move.type in attacker.badges.types)

    def _weather_tenths(self, move: Move, volatiles: frozenset[Volatile]) -> int:
        water, fire = self.type_names[WATER], self.type_names[FIRE]
        if Volatile.RAIN in volatiles:
            return {water: 15, fire: 5}.get(
                move.type, 5 if self._effect_ids[move.name] == EffectId.SOLAR else 10
            )
        return {water: 5, fire: 15}.get(move.type, 10) if Volatile.SUN in volatiles else 10

    def catch_chance(self, target: Creature, ball: str) -> float:
        """Kurt's balls count as plain ones."""
        if (grade := self.items[ball].amount) > 3:
            return 1.0
        rate = min(255, self.growth[target.species].catch_rate * (grade + 1) // 2)
        holding = max(1, (3 * target.max_hp - 2 * target.hp) * rate // (3 * target.max_hp))
        return (min(255, holding + 10 * (target.status in (Status.ASLEEP, Status.FROZEN))) + 1) / 256

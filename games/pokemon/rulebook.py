"""The shape of both games' rulebooks, and the steps of the damage formula that both generations have."""

from collections.abc import Sequence
from functools import cache, lru_cache

from ...bridge.creatures import (
    MOST_MOVES,
    Creature,
    Effect,
    KnownMove,
    Move,
    Species,
    Stats,
    Status,
    Volatile,
)
from ...bridge.facts import Ability
from .move_roles import DIG

FIRST_SPECIAL_TYPE = 20  # a move of this type number or a higher one uses the special stats
LOWEST_ROLL = 217 / 255
FULL = 999  # more HP or PP than anything has


class PokemonRulebook:
    """The base of a `Rulebook` that is read from a cartridge. Lists of names go by the game's numbers."""

    party_size = 6
    bag_size = 20
    friendship = 0  # of a new creature

    type_names: list[str]
    move_names: list[str]
    moves: dict[str, Move]
    species: dict[str, Species]
    chart: dict[tuple[str, str], int]  # in tenths, by attacking and defending type, in the cartridge's order
    learnsets: dict[str, list[tuple[int, str]]]  # by species: (level, move), in the cartridge's order

    def __init__(self) -> None:
        self.typical = lru_cache(maxsize=1024)(self._typical)
        self.factors = cache(self._factors)

    def _typical(self, species: str, level: int) -> Creature:
        return self.untrained(species, level, (8, 8, 8, 8, 8), self.natural_moves(species, level))

    def move_name(self, number: int) -> str | None:
        return self.move_names[number] if 0 < number < len(self.move_names) else None

    def _factors(self, kind: str, types: tuple[str, ...]) -> tuple[int, ...]:
        """The chart's entries for an attack of this type, in its order, which the rounding depends on."""
        found = [pair for own in types if (pair := (kind, own)) in self.chart]
        if len(found) > 1 and self.chart[found[0]] != self.chart[found[1]]:
            found.sort(key=list(self.chart).index)
        return tuple(self.chart[pair] for pair in found)

    def natural_moves(self, species: str, level: int) -> list[str]:
        """The moves that the game gives a new creature: each that it does not know pushes out the oldest."""
        known: list[str] = []
        for since, move in self.learnsets[species]:
            if since > level:
                break
            if move not in known:
                known = [*known, move][-MOST_MOVES:]
        return known

    def untrained(self, species: str, level: int, genes: Sequence[int], moves: Sequence[str]) -> Creature:
        """A healthy creature. `genes` are the determinant values: HP, attack, defense, speed and special."""
        kind = self.species[species]
        pairs = zip((kind.base_hp, *kind.base), (*genes, genes[-1]), strict=True)
        hp, *stats = ((base + gene) * level // 50 + 5 for base, gene in pairs)
        known = tuple(KnownMove(name, self.moves[name].pp, self.moves[name].pp) for name in moves)
        hp += level + 5
        return Creature(species, level, hp, hp, Stats(*stats), kind.types, known, friendship=self.friendship)

    def types(self, numbers: bytes) -> tuple[str, ...]:
        """The types that a record's two bytes name. A creature of one type has the same number twice."""
        return tuple(dict.fromkeys(self.type_names[number % len(self.type_names)] for number in numbers))

    def user_of(self, ability: Ability, party: Sequence[Creature]) -> int | None:
        """The place of the first member whose move gives the ability."""
        # This move has no `Move.ability`, since it may be forgotten.
        dig = self.move_names[DIG] if ability is Ability.ESCAPE else None
        for place, member in enumerate(party):
            for move in member.moves:
                if move.name == dig or self.moves[move.name].ability is ability:
                    return place
        return None

    def known_moves(
        self, numbers: bytes, points: bytes, disabled_place: int = 0, disabled_move: int = 0
    ) -> tuple[KnownMove, ...]:
        """A record's moves. Red gives the disabled one by its place from 1, and Crystal by its number."""
        moves = []
        for place, (number, pp) in enumerate(zip(numbers, points, strict=True), 1):
            if 0 < number < len(self.move_names):
                move = self.moves[self.move_names[number]]
                most = move.pp + (pp >> 6) * min(7, move.pp // 5)  # the top bits count PP UPs
                disabled = place == disabled_place or number == disabled_move
                moves.append(KnownMove(move.name, pp & 0x3F, most, disabled))
        return tuple(moves)


def opposed_stats(move: Move, mine: Stats, theirs: Stats) -> tuple[int, int]:
    """The attack and the defence that count for this move."""
    return (mine.special_attack, theirs.special_defense) if move.special else (mine.attack, theirs.defense)


def screened(move: Move, defender: Creature) -> bool:
    """Whether a screen doubles the defence against this move."""
    volatiles = defender.volatiles
    return (
        bool(volatiles)
        and (Volatile.SPECIAL_SCREEN if move.special else Volatile.PHYSICAL_SCREEN) in volatiles
    )


def base_damage(move: Move, power: int, level: int, attack: int, defence: int) -> int:
    """The formula's first step, from the level, the power and the stats."""
    if attack > 255 or defence > 255:  # the game scales both down to fit a byte
        attack, defence = max(1, attack // 4), defence // 4
    if move.effect is Effect.SACRIFICE:
        defence //= 2
    return (2 * level // 5 + 2) * power * attack // max(1, defence) // 50


def capped(base: int) -> int:
    return min(997, base) + 2


def highest_roll(amount: int, move: Move, attacker: Creature, factors: Sequence[int], least: int = 0) -> int:
    """The damage after the same-type bonus and the type chart's `factors`, which are in tenths."""
    if move.type in attacker.types:
        amount += amount // 2
    for tenths in factors:
        amount = amount * tenths // 10 or least
    return amount


def lowest_roll(highest: int) -> int:
    """The damage at the bottom of the game's random range."""
    return highest * 217 // 255 if highest > 1 else highest


def status_move_works(move: Move, defender: Creature, immune: bool) -> bool:
    """Whether a move without power can affect the defender. `immune` is the type chart's verdict."""
    if move.spares and not move.rare and not move.spares.isdisjoint(defender.types):
        return False
    if move.effect not in (Effect.SLEEP, Effect.PARALYSE, Effect.POISON):
        return True
    return defender.status is Status.NONE and not immune

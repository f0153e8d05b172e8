"""Which moves a creature should keep."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from operator import mul

from ..creatures import Creature, Effect, Rulebook, Stats
from .matchups import mean_damage

USUAL_FOE = 0.7  # of the learner's stats: a trained creature is well ahead of most that it meets
FULL_FRIENDSHIP = 255
_AWKWARD = (Effect.RECOIL, Effect.RAMPAGE, Effect.TRAP)  # they cost HP, or the next choices


class MovesetEvaluator:
    """Judges a set of moves by the turns that it needs against each of the game's species."""

    def __init__(self, rules: Rulebook) -> None:
        self._rules = rules
        self._mixes = Counter(species.types for species in rules.species.values())

    def _blows(self, learner: Creature, moves: Iterable[str]) -> dict[str, list[float]]:
        """Each move's damage to each target, as a share of its HP. Targets differ only in their types."""
        rules = self._rules
        even = Stats(*[int(USUAL_FOE * sum(learner.stats) / len(learner.stats))] * len(learner.stats))
        targets = [replace(learner, types=types, stats=even, hp=learner.max_hp) for types in self._mixes]

        def worth(move: str) -> float:
            rule = rules.moves[move]
            if rule.effect is Effect.SACRIFICE or rule.accuracy < 0.5:
                return 0.0
            return (
                min(1.0, 0.35 + 0.045 * rule.pp) * (0.7 if rule.effect in _AWKWARD else 1.0) / learner.max_hp
            )

        return {
            move: [worth(move) * mean_damage(learner, one, move, rules) for one in targets] for move in moves
        }

    def _turns(self, blows: Sequence[list[float]]) -> float:
        total = 0.0
        for place, count in enumerate(self._mixes.values()):
            # The lesser moves count for something, because PP runs out.
            ranked = sorted((against[place] for against in blows), reverse=True)
            total += count / (0.03 + sum(map(mul, ranked, (1.0, 0.15, 0.05, 0.02))))
        return total

    def best_trade(self, learner: Creature, move: str, keep: Container[str] = ()) -> tuple[int | None, float]:
        """The place to give up for the move, None if one is free, and the share by which the set gains.

        No move in `keep` is given up.
        """
        known = [one.name for one in learner.moves]
        # A move is kept for good, and a creature that travels with the player grows fond.
        blows = self._blows(replace(learner, friendship=FULL_FRIENDSHIP), [*known, move])
        before = self._turns([blows[one] for one in known])
        if len(known) < 4:
            return None, before / self._turns(list(blows.values())) - 1
        trades = [
            (before / self._turns([blows[one] for one in (*known, move) if one != old]) - 1, -place)
            for place, old in enumerate(known)
            if self._rules.moves[old].ability is None and old not in keep
        ]
        gain, place = max(trades, default=(-1.0, 0))
        return -place, gain

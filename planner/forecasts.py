"""Forecasts for planners: the battles that are known to lie ahead, and how the party would fare in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..bridge.creatures import Creature, ItemRole, KnownMove, Rulebook
from ..bridge.geography import Specimen
from ..bridge.mechanics.grinding import fully_healed
from ..bridge.mechanics.matchups import expected_damage, fewest_turns
from ..bridge.mechanics.movesets import MovesetEvaluator
from ..bridge.mechanics.risk import faint_probability
from ..bridge.opponents import Opponent
from ..bridge.simulation.forecast import Forecast, forecast
from ..bridge.snapshot import Snapshot

PROBE = 3  # the first rollouts of a forecast are one in this many
CACHED = 2048  # answers of each kind
TURN_STRAIN, MOST_STRAIN = 0.02, 3.0  # of a creature's HP: what a turn counts for, and what one foe can
_FOR_BATTLE = (ItemRole.HEAL, ItemRole.CURE, ItemRole.REVIVE, ItemRole.RESTORE_PP, ItemRole.BOOST)


@dataclass(frozen=True)
class ExpectedBattle:
    """A battle that a planner knows of. `thing` is empty for a team that it only remembers."""

    thing: str
    team: tuple[Specimen, ...]
    opponent: Opponent = field(compare=False)

    @classmethod
    def against(cls, thing: str, opponent: Opponent) -> "ExpectedBattle":
        return cls(thing, tuple(Specimen(one.species, one.level) for one in opponent.team), opponent)

    @classmethod
    def remembered(cls, team: tuple[Specimen, ...], rules: Rulebook) -> "ExpectedBattle":
        return cls("", team, Opponent(tuple(rules.typical(*one) for one in team)))

    @property
    def top_level(self) -> int:
        return max(one.level for one in self.team)


def _rested(member: Creature) -> Creature:
    """The member after a healer, without what changes at every battle, so that answers can be kept."""
    return replace(fully_healed(member), experience=0, mark=0, friendship=member.friendship // 32 * 32)


class Forecaster:
    """Estimates for a rested party. Each depends only on its arguments, so the caches need no saving."""

    def __init__(self, rules: Rulebook) -> None:
        self._rules, self._movesets = rules, MovesetEvaluator(rules)
        self._forecasts: dict[object, Forecast] = {}
        self._strains = lru_cache(CACHED)(self._strain_by_foe)
        self._risks = lru_cache(CACHED)(self._faint_risk)
        self._trades = lru_cache(CACHED)(self._best_trade)

    def forecast(self, now: Snapshot, battles: Sequence[ExpectedBattle], rollouts: int) -> Forecast:
        """Rollouts of the battles in a row. It stops after a few if they leave no doubt."""
        party, items = tuple(map(_rested, now.party)), self._rules.items
        roles = _FOR_BATTLE if now.limits is None or now.limits.battle_items else ()
        bag = {name: count for name, count in sorted(now.bag.items()) if items[name].role in roles}
        key = party, tuple(bag.items()), now.badges, now.limits is None, tuple(battles), rollouts
        if key not in self._forecasts:
            if len(self._forecasts) >= CACHED:
                self._forecasts.clear()
            now, opponents = replace(now, party=party, bag=bag), [one.opponent for one in battles]
            self._forecasts[key] = forecast(now, opponents, self._rules, rollouts, max(1, rollouts // PROBE))
        return self._forecasts[key]

    def strain(self, members: Iterable[Creature], battles: Iterable[ExpectedBattle]) -> float:
        """A quick estimate of the HP that the battles cost, in creatures' worth. The best meets each foe."""
        rested = [_rested(one) for one in members]
        return sum(
            sum(map(min, zip(*(self._strains(one, battle) for one in rested), strict=True)))
            for battle in battles
        )

    def faint_risk(self, member: Creature, battle: ExpectedBattle) -> float:
        """The probability that the member faints if it fights alone and without items."""
        return self._risks(_rested(member), battle)

    def taught(self, member: Creature, move: str) -> tuple[Creature, float]:
        """The member with the move in place of the one that it needs least, and the share that it gains."""
        known = tuple(one.name for one in member.moves)
        if move in known:
            return member, 0.0
        place, gain = self._trades(member.species, member.level // 10 * 10 + 9, known, move)
        place, pp = len(known) if place is None else place, self._rules.moves[move].pp
        moves = (*member.moves[:place], KnownMove(move, pp, pp), *member.moves[place + 1 :])
        return replace(member, moves=moves), gain

    def grown(self, member: Creature, levels: int) -> Creature:
        """The member some levels on, with the moves that it learns on the way. Evolution is left out."""
        if not levels:
            return member
        ages = [self._rules.typical(member.species, member.level + more) for more in range(levels + 1)]
        then, later = ages[0], ages[-1]
        for move in dict.fromkeys(move for one in ages for move in one.moves if move not in then.moves):
            pupil, gain = self.taught(member, move.name)
            member = pupil if gain > 0 else member
        stats = (
            mine * new // old for mine, new, old in zip(member.stats, later.stats, then.stats, strict=True)
        )
        hp = member.max_hp * later.max_hp // then.max_hp
        return replace(member, level=later.level, hp=hp, max_hp=hp, stats=member.stats._make(stats))

    def _strain_by_foe(self, member: Creature, battle: ExpectedBattle) -> tuple[float, ...]:
        def strain(foe: Creature) -> float:
            harm = expected_damage(member, [foe], self._rules) / member.max_hp
            return min(MOST_STRAIN, harm + TURN_STRAIN * fewest_turns(member, foe, self._rules))

        return tuple(map(strain, battle.opponent.team))

    def _faint_risk(self, member: Creature, battle: ExpectedBattle) -> float:
        return faint_probability(member, battle.opponent.team, self._rules)

    def _best_trade(
        self, species: str, level: int, known: tuple[str, ...], move: str
    ) -> tuple[int | None, float]:
        moves = tuple(KnownMove(name, 1, 1) for name in known)
        return self._movesets.best_trade(replace(self._rules.typical(species, level), moves=moves), move)

"""Forecasts: how a party and its bag would fare against trainers, by rollouts of the simulator."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..creatures import Badges, ItemRole, Rulebook
from ..mechanics.party_health import fighters
from ..mechanics.remedies import carried
from ..nuzlocke.clauses import Clause, allowed_in_battle
from ..opponents import Opponent
from ..snapshot import Snapshot
from .battle import BattleStart, SimulatedBattle, benched
from .luck import Luck
from .rollout import Goal, RolloutPolicy
from .stats import shared_pool

ENOUGH_LOSSES = 5  # to show a risk that is too high under Nuzlocke rules
_NO_ITEMS = frozenset({Clause.NO_ITEMS})


class Forecast(NamedTuple):
    """The results of a row of battles, as shares or means over the rollouts."""

    win_chance: float
    faint_chance: float  # that any member faints
    turns: float
    items_used: Mapping[str, float]
    out_of_pp: float  # the chance that the strongest member uses up all of its attacks
    progress: float  # the share of all the foes' HP that is taken; it ranks parties that never win


def forecast(
    now: Snapshot, opponents: Sequence[Opponent], rules: Rulebook, rollouts: int = 24, probe: int = 0
) -> Forecast:
    """Fights the opponents in a row, with medicine between them but no healer.

    The seeds are fixed, so runs repeat, and two parties meet the same luck. Items that raise stats are used
    if the party fares badly without them and better with them. With a `probe`, that is judged after so many
    rollouts, and no more are played if they leave no doubt.
    """
    if not any(one.hp for one in now.party):
        return Forecast(0.0, 1.0, 0.0, {}, 0.0, 0.0)
    goal: Goal = "survive" if now.limits else "win"

    def merit(series: _Series) -> float:
        one = series.up_to(probe or rollouts)
        return one.win_chance - (1.0 if now.limits else 0.2) * one.faint_chance + 0.1 * (one.progress - 1)

    bag = _for_battle(now, rules)
    series = _Series(now, opponents, rules, RolloutPolicy(bag, rules, goal))
    if merit(series) < 0.9 and carried(bag, rules, ItemRole.BOOST):
        boosted = _Series(now, opponents, rules, RolloutPolicy(bag, rules, goal, boosts=True))
        series = max(series, boosted, key=merit)
    found = series.up_to(probe or rollouts)
    if now.limits:  # a rare faint matters, and only many rollouts can rule it out
        while series.count < rollouts and series.count * (1 - found.win_chance) < ENOUGH_LOSSES - 0.5:
            found = series.up_to(series.count + 1)
        return found
    is_clear = not found.win_chance or (found.win_chance == 1 and not found.faint_chance)
    return found if is_clear else series.up_to(rollouts)


def _for_battle(now: Snapshot, rules: Rulebook) -> Mapping[str, int]:
    """The items that may be used during a battle."""
    if now.limits is None:
        return now.bag
    return allowed_in_battle(now.bag, rules, frozenset() if now.limits.battle_items else _NO_ITEMS)


class _Series:
    """The rollouts of one policy, to which more can be added."""

    def __init__(
        self, now: Snapshot, opponents: Sequence[Opponent], rules: Rulebook, policy: RolloutPolicy
    ) -> None:
        self._now, self._opponents, self._policy, self._pool = now, opponents, policy, shared_pool(rules)
        self._entering = benched(now.party, now.badges, self._pool)
        self._teams = [benched(opponent.team, Badges(), self._pool) for opponent in opponents]
        self._patients, self._between_battles = fighters(now), RolloutPolicy(now.bag, rules)
        self.count = self._wins = self._fainted = self._turns = self._exhausted = self._dealt = 0
        self._used = Counter[str]()

    def up_to(self, count: int) -> Forecast:
        """The results so far, once there are at least this many rollouts."""
        while self.count < count:
            self._play(Luck(self.count))
            self.count += 1
        count, whole = self.count, sum(one.hp for team in self._teams for one in team)
        return Forecast(
            self._wins / count,
            self._fainted / count,
            self._turns / count,
            {name: times / count for name, times in self._used.items()},
            self._exhausted / count,
            self._dealt / count / whole if whole else 1.0,
        )

    def _play(self, random: Luck) -> None:
        now, pool = self._now, self._pool
        party, bag, faints, won = self._entering, now.bag, 0, True
        for number, (opponent, team) in enumerate(zip(self._opponents, self._teams, strict=True), 1):
            first = next(place for place, one in enumerate(party) if one.hp)
            start = BattleStart(pool, party, first, bag, team, opponent.tactics, opponent.wild, now.badges)
            battle = SimulatedBattle(start, random)
            self._policy.play_out(battle)
            won = battle.result == "won"
            if won and number < len(self._opponents):
                treated = [at for at in self._patients if battle.party[at].hp or not now.limits]
                self._between_battles.recover(battle, treated)
            battle.mine.withdraw(now.badges)  # after any cure, so that its stats are worked out afresh
            party, bag, faints = battle.party, battle.bag, faints + battle.faints
            self._turns += battle.turns
            self._used.update(battle.used)
            self._dealt += sum(one.hp for one in team) - sum(one.hp for one in (battle.foe, *battle.reserves))
            if not won:
                break
        best = party[self._patients[0]]
        self._wins += won
        self._fainted += bool(faints)
        self._exhausted += not any(
            pp for pp, move in zip(best.pp, best.stats.moves, strict=True) if move.power
        )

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

_NO_ITEMS = frozenset({Clause.NO_ITEMS})


class Forecast(NamedTuple):
    """The results of a row of battles, as shares or means over the rollouts."""

    win_chance: float
    faint_chance: float  # that any member faints
    turns: float
    items_used: Mapping[str, float]
    out_of_pp: float  # the chance that the strongest member uses up all of its attacks
    progress: float  # the share of all the foes' HP that is taken; it ranks parties that never win


def forecast(now: Snapshot, opponents: Sequence[Opponent], rules: Rulebook, rollouts: int = 24) -> Forecast:
    """Fights the opponents in a row, with medicine between them but no healer.

    The seeds are fixed, so runs repeat, and two parties meet the same luck. Items that raise stats are used
    if the party fares badly without them and better with them.
    """
    if not any(one.hp for one in now.party):
        return Forecast(0.0, 1.0, 0.0, {}, 0.0, 0.0)
    goal: Goal = "survive" if now.limits else "win"

    def merit(one: Forecast) -> float:
        return one.win_chance - (1.0 if now.limits else 0.2) * one.faint_chance + 0.1 * (one.progress - 1)

    bag = _for_battle(now, rules)
    found = _rollouts(now, opponents, rules, rollouts, RolloutPolicy(bag, rules, goal))
    if merit(found) < 0.9 and carried(bag, rules, ItemRole.BOOST):
        boosted = _rollouts(now, opponents, rules, rollouts, RolloutPolicy(bag, rules, goal, boosts=True))
        return max(found, boosted, key=merit)
    return found


def _for_battle(now: Snapshot, rules: Rulebook) -> Mapping[str, int]:
    """The items that may be used during a battle."""
    if now.limits is None:
        return now.bag
    return allowed_in_battle(now.bag, rules, frozenset() if now.limits.battle_items else _NO_ITEMS)


def _rollouts(
    now: Snapshot, opponents: Sequence[Opponent], rules: Rulebook, count: int, policy: RolloutPolicy
) -> Forecast:
    pool = shared_pool(rules)
    entering = benched(now.party, now.badges, pool)
    teams = [benched(opponent.team, Badges(), pool) for opponent in opponents]
    patients, between_battles = fighters(now), RolloutPolicy(now.bag, rules)
    wins = fainted = turns = exhausted = dealt = 0
    used = Counter[str]()
    for seed in range(count):
        party, bag, random, faints, won = entering, now.bag, Luck(seed), 0, True
        for number, (opponent, team) in enumerate(zip(opponents, teams, strict=True), 1):
            first = next(place for place, one in enumerate(party) if one.hp)
            start = BattleStart(pool, party, first, bag, team, opponent.tactics, opponent.wild, now.badges)
            battle = SimulatedBattle(start, random)
            policy.play_out(battle)
            won = battle.result == "won"
            if won and number < len(opponents):
                treated = [at for at in patients if battle.party[at].hp or not now.limits]
                between_battles.recover(battle, treated)
            battle.mine.withdraw(now.badges)  # after any cure, so that its stats are worked out afresh
            party, bag, faints, turns = battle.party, battle.bag, faints + battle.faints, turns + battle.turns
            used.update(battle.used)
            dealt += sum(one.hp for one in team) - sum(one.hp for one in (battle.foe, *battle.reserves))
            if not won:
                break
        best = party[patients[0]]
        wins, fainted = wins + won, fainted + bool(faints)
        exhausted += not any(pp for pp, move in zip(best.pp, best.stats.moves, strict=True) if move.power)
    items = {name: times / count for name, times in used.items()}
    whole = sum(one.hp for team in teams for one in team)
    progress = dealt / count / whole if whole else 1.0
    return Forecast(wins / count, fainted / count, turns / count, items, exhausted / count, progress)

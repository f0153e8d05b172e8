"""The account of a lost battle."""

from collections import Counter
from collections.abc import Iterator

from ...bridge.creatures import Rulebook
from ...bridge.mechanics.battle_log import BattleLog, Duel

DUELS_SHOWN = 8
WORN, OUTLEVELLED = 0.7, 3  # the party's share of HP; levels


def account(log: BattleLog, rulebook: Rulebook) -> list[str]:
    """The foe's team as far as it came out, what did the damage, and the likely reasons."""
    if not log.duels:
        return []
    last = log.duels[-1]
    unseen = f", and {last.foes_waiting} more that never came out" if last.foes_waiting else ""
    team = "A wild " if log.wild else "The foe's team: "
    reasons = "; ".join(_reasons(log, rulebook)) or "the foe dealt damage faster than you did"
    return [
        f"{team}{', '.join(log.team)}{unseen}. "
        f"{last.foe} had {last.foe_left:.0%} of its HP at your last turn.",
        *(_duel(duel, rulebook) for duel in log.duels[-DUELS_SHOWN:] if duel.turns),
        f"Why it was lost: {reasons}.",
    ]


def _duel(duel: Duel, rulebook: Rulebook) -> str:
    def source(move: str) -> str:
        known = rulebook.moves.get(move)
        return f"{move} ({known.type})" if known and known.power else "other causes"

    actions = ", ".join(f"{action} x{count}" for action, count in duel.actions.items())
    damage = Counter[str]()
    for move, lost in duel.damage.items():
        damage[source(move)] += lost
    hurt = ", ".join(f"{lost} HP to {cause}" for cause, lost in damage.most_common()) or "no HP"
    mine = f"{duel.mine} {duel.my_level} ({duel.my_max_hp} HP)"
    return f"{mine} against {duel.foe} {duel.foe_level}: used {actions}; lost {hurt}."


def _reasons(log: BattleLog, rulebook: Rulebook) -> Iterator[str]:
    """They are about the strongest member that fought, in its costliest duel."""
    level = max(duel.my_level for duel in log.duels)
    duels = [duel for duel in log.duels if duel.my_level == level]
    worst = max(duels, key=lambda duel: sum(duel.damage.values()))
    if log.health_on_entry < WORN:
        yield f"the party entered with {log.health_on_entry:.0%} of its HP"
    if worst.foe_level >= level + OUTLEVELLED:
        yield f"{worst.foe} was {worst.foe_level - level} levels above {worst.mine}"
    if worst.turns and (share := sum(worst.damage.values()) / worst.turns / worst.my_max_hp) >= 0.3:
        yield f"{worst.foe} took {share:.0%} of {worst.mine}'s HP a turn" + ", and was faster" * worst.outsped
    elif worst.turns > 5:
        yield f"{worst.mine} spent {worst.turns} turns on {worst.foe}"
    for status, turns in sum((Counter(duel.ailments) for duel in duels), Counter()).items():
        yield f"{worst.mine} was {status} for {turns} turn{'s' * (turns != 1)}"
    if spent := [move for move in duels[-1].spent_moves if rulebook.moves[move].power]:
        yield f"{', '.join(spent)} had no PP left"
    if not any(action.startswith("use ") for duel in log.duels for action in duel.actions):
        yield "no item was used"

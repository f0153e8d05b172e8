"""The utility of a battle's end: the goal, less what the next fights will miss."""

from ...bridge.creatures import Item, ItemRole, Status
from ...bridge.simulation.battle import BattleStart, Result, SimulatedBattle
from ...bridge.simulation.fighter import Fighter
from ...bridge.simulation.rollout import Goal

# Meeting the goal is worth 1 and a loss -1. A loss costs some minutes, and a turn some seconds.
RESULTS: dict[Goal, dict[Result, float]] = {
    "win": {"won": 1.0},
    "catch": {"caught": 1.0},
    "flee": {"fled": 1.0, "won": 1.0},
    "survive": {"won": 1.0, "fled": 0.8},
}
LOSS = -1.0
UNDECIDED = -0.2  # and then up to 1 either way, by which side has lost less
MARGIN = 0.15  # of a loss, for each creature's worth of HP that the foe has left
TURN, SWITCH = 0.006, 0.01  # a switch also shares out experience
ITEM, MONEY = 0.01, 1 / 50_000  # for each item, and for each unit of its price
NOT_FOR_SALE = 2000  # the price of an item that has none
# For the strongest member; a weaker one's count for less.
HP, PP, AILMENT, FAINT, DEATH = 0.1, 0.08, 0.03, 0.05, 2.0  # all of its HP, and all of one attack's PP
LEAST_DEATH = 0.3


def _health(side: list[Fighter]) -> float:
    return sum([one.hp / one.max_hp for one in side])


def _cost(item: Item, max_hp: int) -> float:
    """It includes what the item could restore later, so that only a risk of losing makes it worth using."""
    restores = {
        ItemRole.HEAL: HP * min(1.0, item.amount / max_hp),
        ItemRole.REVIVE: HP / 2,
        ItemRole.RESTORE_PP: PP,
        ItemRole.CURE: AILMENT / 2,
    }
    return ITEM + MONEY * (item.price or NOT_FOR_SALE) + restores.get(item.role, 0.0)


class Utility:
    """Scores the ends of simulations from one start. `careful` makes a faint a death."""

    def __init__(self, start: BattleStart, goal: Goal, careful: bool) -> None:
        strongest = max(start.party, key=lambda one: one.stats.creature.level)
        self._results, top = RESULTS[goal], strongest.stats.creature.level
        self._items = {name: _cost(start.pool.rules.items[name], strongest.max_hp) for name in start.bag}
        self._members, self._hp = [], (_health(start.party), _health(start.foes))
        for place, one in enumerate(start.party):
            worth = (one.stats.creature.level / top) ** 2
            faint = max(LEAST_DEATH, DEATH * worth) if careful else FAINT * worth
            # The last uses of an attack are the dearest.
            uses = [
                PP * worth * 2 / (move.pp + left) * (1.0 if move.power else 0.2)
                for move, left in zip(one.stats.moves, one.pp, strict=True)
            ]
            self._members.append((place, one, HP * worth / one.max_hp, AILMENT * worth, faint, uses))

    def _lead(self, battle: SimulatedBattle) -> float:
        """From -1 to 1: the share of its HP that the foe has lost, against the party's."""
        ours = max(0.0, 1 - _health(battle.party) / self._hp[0])
        theirs = max(0.0, 1 - _health([battle.foe, *battle.reserves]) / self._hp[1])
        return (theirs - ours) / (theirs + ours + 0.3)

    def __call__(self, battle: SimulatedBattle) -> float:
        if (result := battle.result) == "lost":
            value = LOSS - MARGIN * _health([battle.foe, *battle.reserves])
        elif result:
            value = self._results.get(result, 0.0)
        else:
            value = UNDECIDED + self._results.get("won", 0.0) * self._lead(battle)
        value -= TURN * (battle.turns + battle.faints) + SWITCH * battle.switches
        for name in battle.used:
            value -= self._items[name]
        for place, before, hp, ailment, faint, uses in self._members:
            after = battle.party[place]
            if after.hp != before.hp:
                value += hp * (after.hp - before.hp) - faint * (not after.hp)
            if after.stats.status is not Status.NONE:
                value -= ailment
            if after.pp != before.pp:
                value += sum(
                    [cost * (now - was) for cost, now, was in zip(uses, after.pp, before.pp, strict=True)]
                )
        return value

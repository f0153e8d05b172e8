"""How the foe plays in the simulator: which move it picks, when it uses an item, and whom it sends out."""

from bisect import bisect
from itertools import accumulate
from math import prod

from ..opponents import Habit, Tactics
from .fighter import Fighter
from .habits import BLIND_TO_HP, FoeSituation, band, choice_chances
from .luck import Luck
from .moves import STRUGGLE
from .stats import BattleStats

_ORDINARY = FoeSituation()


def move_chances(
    tactics: Tactics, foe: BattleStats, mine: BattleStats, now: FoeSituation = _ORDINARY
) -> tuple[float, ...]:
    """The chance of each of the foe's moves, by default on an ordinary turn."""
    return choice_chances(tactics.habits, foe, mine, now)


def situation(foe: Fighter, mine: Fighter) -> FoeSituation:
    attacks, hp = foe.stats.against(mine.stats).attacks, mine.hp
    return FoeSituation(
        min(2, foe.turns),
        min(1, mine.turns),
        band(foe.hp, foe.max_hp),
        band(hp, mine.max_hp),
        tuple([attack.high > hp for attack in attacks]),
        () if all(foe.pp) else tuple([left > 0 for left in foe.pp]),
    )


class FoePolicy:
    """The foe's choices during one simulated battle. `tactics` stays as it began; `items` are those left."""

    def __init__(self, tactics: Tactics, random: Luck) -> None:
        self.tactics, self.items, self._draw = tactics, tactics.items, random.random
        self._habits, self._blind = tactics.habits, BLIND_TO_HP.issuperset(tactics.habits)
        self.spent = 0  # items
        self._counts_turns = Habit.SECOND_TURN_SETUP in tactics.habits
        # When, in a turn, `choose_action` is to be asked.
        self.acts_first = bool(tactics.triggers) and tactics.decides_first
        self.acts_in_turn = bool(tactics.triggers) and not tactics.decides_first

    def choose_move(self, foe: Fighter, mine: Fighter) -> int:
        pp, habits = foe.pp, self._habits
        if not (complete := all(pp) and pp) and not any(pp):
            return STRUGGLE
        if complete and not habits:
            return int(self._draw() * len(pp))
        matchup = foe.stats.matchups.get(mine.stats) or foe.stats.against(mine.stats)
        known, turns, hp = matchup.foe_policy, foe.turns, mine.hp
        # The key tells situations apart as `situation` does, at a fraction of its cost.
        if not complete:
            key = habits, situation(foe, mine)
        elif self._blind:
            key = habits, self._counts_turns and turns == 1
        else:
            highs = known.get(None) or known.setdefault(None, sorted([one.high for one in matchup.attacks]))
            second = self._counts_turns and turns == 1
            bands = band(foe.hp, foe.max_hp), band(hp, mine.max_hp)
            key = habits, not turns, second, not mine.turns, bands, bisect(highs, hp)
        if (sums := known.get(key)) is None:
            chances = choice_chances(habits, foe.stats, mine.stats, situation(foe, mine))
            sums = known[key] = list(accumulate(chances))
        return bisect(sums, self._draw() * sums[-1])

    def choose_action(self, foe: Fighter, reserves: list[Fighter]) -> str | Fighter | None:
        """An item to use in place of this turn's move, which is then spent, or a reserve to send in."""
        tactics = self.tactics
        if foe.stats.creature.level < tactics.min_level or (tactics.refill and not self.items):
            return None
        for item, chance, hp_share, ailments, first_turn in tactics.triggers:
            if foe.hp > hp_share * foe.max_hp or (first_turn and foe.turns):
                continue
            possible = item in self.items if item else reserves
            if possible and (not ailments or foe.stats.status in ailments) and self._draw() < chance:
                if item is None:
                    return reserves[0]
                place = self.items.index(item)
                self.items = self.items[:place] + self.items[place + 1 :]
                self.spent += 1
                return item
        return None

    def refill(self) -> None:
        """For when another creature comes out."""
        self.items = self.tactics.refill or self.items

    def choose_next(self, reserves: list[Fighter], mine: Fighter) -> Fighter:
        """The reserve that replaces one that fainted."""
        if not self.tactics.counters or len(reserves) == 1:
            return reserves[0]
        chart, types = mine.stats.pool.mechanics.type_chart, mine.stats.creature.types

        def beats(attacks: list[str] | tuple[str, ...], defence: tuple[str, ...]) -> bool:
            return any(prod([chart.get((one, kind), 1) for kind in defence]) > 1 for one in attacks)

        safe = None
        for one in reserves:
            strong = beats([move.type for move in one.stats.moves], types)
            weak = beats(types, one.stats.creature.types)
            if strong and not weak:
                return one
            safe = safe or (one if strong or not weak else None)
        return safe or reserves[int(self._draw() * len(reserves))]

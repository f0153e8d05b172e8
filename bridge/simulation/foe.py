"""How the foe plays in the simulator: which move it picks, when it uses an item, and whom it sends out."""

from ..opponents import Tactics
from .fighter import Fighter
from .luck import Luck
from .moves import STRUGGLE
from .stats import BattleStats


def move_chances(tactics: Tactics, foe: BattleStats, mine: BattleStats) -> tuple[float, ...]:
    """The chance of each of the foe's moves on an ordinary turn."""
    return (1 / max(1, len(foe.moves)),) * len(foe.moves)


class FoePolicy:
    """The foe's choices during one simulated battle."""

    def __init__(self, tactics: Tactics, random: Luck) -> None:
        self.tactics, self._draw = tactics, random.random

    def choose_move(self, foe: Fighter, mine: Fighter) -> int:
        pp = foe.pp
        if all(pp) and pp:
            return int(self._draw() * len(pp))
        ready = [place for place, left in enumerate(pp) if left]
        return ready[int(self._draw() * len(ready))] if ready else STRUGGLE

    def use_item(self, foe: Fighter) -> bool:
        """Uses an item in place of this turn's move, if the trainer would."""
        return False

    def send_out(self, reserves: list[Fighter], mine: Fighter) -> Fighter:
        """Takes the next creature out of `reserves`."""
        return reserves.pop(0)

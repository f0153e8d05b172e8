"""What the simulator allows in a recorded turn, given what the foe was seen to do."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ...bridge.opponents import Tactics
from ...bridge.simulation.battle import BattleStart, SimulatedBattle
from ...bridge.simulation.fighter import Fighter
from ...bridge.simulation.foe import FoePolicy
from ...bridge.simulation.luck import Luck
from ...bridge.snapshot import Snapshot
from ...games.staging import SWITCH
from .turn_recording import RecordedTurn

PATIENCE = 3000  # sampling stops this many simulations after twice the number that last gave something new
MOST_SIMULATIONS = 30_000


class Losses(NamedTuple):
    """The HP that each side's whole team lost. It is negative for a gain."""

    mine: int
    theirs: int | None  # None if the end of the battle hides it


def observed(turn: RecordedTurn) -> Losses:
    """The player's is counted in missing HP, which a new level leaves as it was."""

    def missing(now: Snapshot) -> int:
        return sum(one.max_hp - one.hp for one in now.party)

    before, after = turn.before.battle, turn.after.battle
    assert before is not None
    had = sum(one.hp for one in (before.foe, *before.reserves))
    if after:
        theirs = had - sum(one.hp for one in (after.foe, *after.reserves))
    else:  # a wild creature may have left instead
        theirs = had if turn.result == "won" and not before.wild else None
    return Losses(missing(turn.after) - missing(turn.before), theirs)


class _SeenFoe(FoePolicy):
    """A foe that does what it was seen to. Over several turns, it does any of that in each."""

    def __init__(self, tactics: Tactics, luck: Luck, moves: list[str], others: list[str]) -> None:
        super().__init__(tactics, luck)
        self._luck, self._moves, self.others = luck, moves, list(others)
        self.acts_first = bool(others) and tactics.decides_first
        self.acts_in_turn = bool(others) and not tactics.decides_first

    def choose_move(self, foe: Fighter, mine: Fighter) -> int:
        places = [place for place, move in enumerate(foe.stats.moves) if move.name in self._moves]
        return self._luck.choice(places) if places and any(foe.pp) else super().choose_move(foe, mine)

    def choose_action(self, foe: Fighter, reserves: list[Fighter]) -> str | Fighter | None:
        if not self.others or (self._moves and self._luck.random() < 0.5):
            return None
        action = self.others.pop(0)
        return action if action != SWITCH else self._luck.choice(reserves) if reserves else None


def simulated(turn: RecordedTurn, start: BattleStart) -> Iterator[Losses | None]:
    """One simulation after another. Those in which the foe did not do as it was seen to give None."""
    rules = start.pool.rules
    moves = [name for name in turn.seen if name in rules.moves]
    others = [name for name in turn.seen if name not in moves and (name == SWITCH or name in rules.items)]
    had = [sum(one.hp for one in side) for side in (start.party, start.foes)]
    for seed in count():
        luck = Luck(seed)
        battle = SimulatedBattle(start, luck)
        battle.foe_policy = policy = _SeenFoe(start.tactics, luck, moves, others)
        foe, turns, busy = battle.foe, battle.foe.turns, battle.foe.locked is not None
        battle.act(turn.action)
        moved = foe.turns > turns or (battle.foe is not foe and battle.foe.turns > 0)
        # The games do not announce each turn of a long move, and a foe that leaves forgets its turns.
        unknown = busy or foe.locked is not None or foe in battle.reserves
        if policy.others or (moved != bool(moves) and not unknown):
            yield None
        else:
            left = sum([one.hp for one in (battle.foe, *battle.reserves)])
            yield Losses(had[0] - sum([one.hp for one in battle.party]), had[1] - left)


def allowed(turn: RecordedTurn, start: BattleStart) -> tuple[bool, bool]:
    """Whether some simulation has the player's observed loss, and whether some has the foe's."""
    wanted, last_new = observed(turn), 0
    mine, theirs = set[int](), set[int | None]({None})
    for number, losses in enumerate(simulated(turn, start)):
        if losses and not (losses.mine in mine and losses.theirs in theirs):
            mine.add(losses.mine)
            theirs.add(losses.theirs)
            last_new = number
            if wanted.mine in mine and wanted.theirs in theirs:
                break
        if number > min(MOST_SIMULATIONS, PATIENCE + 2 * last_new):
            break
    return wanted.mine in mine, wanted.theirs in theirs

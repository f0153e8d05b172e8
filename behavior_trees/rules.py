"""The rules that a game is played by, as far as the tree must know them."""

from collections.abc import Mapping

from ..bridge.game import Game
from ..bridge.subgoals import Subgoal
from ..executor.battle.battlers import Battler
from .extensions import Extension


class Rules:
    """Normal rules, which forbid nothing. `nuzlocke/` has the subclass for Nuzlocke rules."""

    extension = Extension()  # the branches that these rules add to the tree

    def restrict(self, battler: Battler) -> Battler:
        """The battler, held to the rules."""
        return battler

    def refuse(self, subgoal: Subgoal) -> str | None:
        """Why the subgoal is forbidden, if it is."""
        return None

    def delay_subgoals(self) -> bool:
        """Whether one of their branches must run before a subgoal can start."""
        return False

    def creatures_owned(self, game: Game) -> int:
        """How many the player has, whether or not they may be used."""
        now = game.snapshot()
        return len(now.party) + len(now.stored)

    def battle_bag(self, bag: Mapping[str, int]) -> Mapping[str, int]:
        """The items that may be used in battle."""
        return bag

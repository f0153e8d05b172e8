"""Nuzlocke rules, as the tree is handed them."""

from collections.abc import Mapping

from ...bridge.game import Game
from ...bridge.nuzlocke.clauses import allowed_in_battle
from ...bridge.nuzlocke.game import NuzlockeGame
from ...bridge.subgoals import Subgoal
from ...executor.battle.battlers import Battler
from ..rules import Rules
from .branch import nuzlocke_branches
from .masks import NuzlockeBattler, rule_violation


class NuzlockeRules(Rules):
    """The rules of a `NuzlockeGame`, which must also be the game that the tree plays."""

    def __init__(self, game: NuzlockeGame) -> None:
        self._game, self.extension = game, nuzlocke_branches(game)

    def restrict(self, battler: Battler) -> Battler:
        return NuzlockeBattler(battler, self._game)

    def refuse(self, subgoal: Subgoal) -> str | None:
        if why := rule_violation(subgoal, self._game):
            self._game.overrule("subgoal", why)
        return why

    def delay_subgoals(self) -> bool:
        return self._game.misplaced() is not None

    def creatures_owned(self, game: Game) -> int:
        return super().creatures_owned(self._game.unmasked)

    def battle_bag(self, bag: Mapping[str, int]) -> Mapping[str, int]:
        return allowed_in_battle(bag, self._game.unmasked.rulebook, self._game.referee.clauses)

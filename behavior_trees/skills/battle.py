"""The skill of the battle menu."""

from dataclasses import dataclass

from ...bridge.controls import Routine
from ...bridge.snapshot import BattleAction, Snapshot
from ...envs.skills.menus import Entering
from ..blackboard import Blackboard
from .base import Skill
from .policy import by_policy


@dataclass(frozen=True)
class TakeTurn(Skill):
    """Enter a battle action: attack, switch, use an item or flee."""

    action: BattleAction

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        return by_policy(
            blackboard,
            lambda game: Entering.of(game, blackboard.now, self.action),
            lambda: blackboard.game.act(self.action),
        )

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.battle != before.battle

"""Watching someone else play."""

from typing import Protocol

from ..bridge.snapshot import BattleAction


class Onlooker(Protocol):
    """Reads battle choices off the menus, whoever presses the buttons and however they wander."""

    @property
    def choice(self) -> BattleAction | None:
        """What was ordered since the game last asked. None if the player backed out or was refused.

        It is final when the game asks again or the battle ends, so read it before that frame's `look`.
        """
        ...

    @property
    def forced(self) -> bool:
        """The game skipped its list of moves, so the player chose to fight, but not how."""
        ...

    def look(self) -> None:
        """After every frame of a battle."""
        ...

"""The protocol for decoding a player's battle actions, which labels recorded demonstrations."""

from typing import Protocol

from ..bridge.snapshot import BattleAction


class Onlooker(Protocol):
    """An action decoder: it tells from the game's menus which `BattleAction` a player chose.

    It presses nothing, and works whoever plays and however they wander through the menus.
    """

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
        """Observes the game. Call it after every frame of a battle."""
        ...

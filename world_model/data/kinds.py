"""The model's actions, and its outcome labels: the kinds of thing that a press does, by the game's memory."""

from enum import IntEnum
from typing import NamedTuple

from ...bridge.controls import Direction
from ...bridge.game import Game
from ...bridge.geography import Atlas, LinkKind, Position
from ...bridge.snapshot import Mode


class Button(IntEnum):
    """The model's action space. The first four are the `Direction`s, and NONE marks a clip's start."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3
    A = 4
    B = 5
    START = 6
    NONE = 7

    @property
    def direction(self) -> Direction | None:
        return Direction(self) if self <= Button.RIGHT else None


class OutcomeKind(IntEnum):
    """What a press did: the outcome head's label.

    Kinds are stored by number. The first four are a step in that `Direction`.
    """

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3
    BLOCKED = 4
    DOOR = 5  # or stairs, a ladder, a hole
    TEXT = 6  # A opened it
    NOTHING = 7  # another button than a direction, to no effect
    HOP = 8
    EDGE = 9  # walked off the side of an area
    CARRIED = 10  # by a slide, a pad or a scene
    STOPPED = 11  # a step ended in text
    BATTLE = 12  # one began
    MENU = 13  # one opened
    READING = 14  # text or a menu was open, and still is
    FIGHTING = 15
    CLOSED = 16  # the player is free again

    @property
    def label(self) -> str:
        return self.name.lower()


class GameStatus(NamedTuple):
    """The part of the game's state that tells the kinds of outcome apart."""

    free: bool
    fighting: bool
    position: Position

    @classmethod
    def of(cls, game: Game) -> "GameStatus":
        now = game.snapshot()
        return cls(now.mode is Mode.FREE, game.in_battle(), now.position)


def kind_of(before: GameStatus, button: Button, after: GameStatus, atlas: Atlas) -> OutcomeKind:
    """Labels a press, from the game's status before and after it."""
    if after.fighting:
        return OutcomeKind.FIGHTING if before.fighting else OutcomeKind.BATTLE
    if not before.free:
        return OutcomeKind.CLOSED if after.free else OutcomeKind.READING
    direction, start, end = button.direction, before.position, after.position
    if not after.free:
        return {Button.A: OutcomeKind.TEXT, Button.START: OutcomeKind.MENU}.get(button, OutcomeKind.STOPPED)
    if direction is None:
        return OutcomeKind.NOTHING if end == start else OutcomeKind.CARRIED
    if end.area != start.area:
        links = atlas.areas[start.area].links
        by_edge = any(link.kind is LinkKind.EDGE and link.target.area == end.area for link in links)
        return OutcomeKind.EDGE if by_edge else OutcomeKind.DOOR
    by_end = {
        start: OutcomeKind.BLOCKED,
        start.ahead(direction): OutcomeKind(direction),
        start.ahead(direction, 2): OutcomeKind.HOP,
    }
    return by_end.get(end, OutcomeKind.CARRIED)

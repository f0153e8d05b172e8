"""The episodes that get past what is on the screen: reading on, and closing menus."""

from ...bridge.game import CursorGame
from ...bridge.snapshot import Cursor, Mode
from .episode import SkillEpisode
from .goals import SkillGoal, SkillKind

PAGE_PATIENCE, CLOSE_PATIENCE = 4, 12  # actions


class Reading(SkillEpisode):
    """Read on, until the game asks for something else or shows text after this many pages.

    To answer a question that comes up meanwhile is wrong. An offer that no subgoal wants is declined with B.
    """

    def __init__(self, game: CursorGame, pages: int) -> None:
        super().__init__(game, SkillGoal(SkillKind.READ), PAGE_PATIENCE)
        self._pages, self._text = pages, game.screen_text() if self.mode is Mode.TEXT else None

    def _best_buttons(self) -> tuple[str, ...]:
        return ("b",)

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        if menu and (button == "a" or (button == "b" and was is Mode.BUSY)):
            self._end_with(None)
        elif self.mode is Mode.TEXT and (was is Mode.BUSY or button in ("a", "b")):
            if (text := self.game.screen_text()) != self._text or was is Mode.BUSY:
                self._text, self._pages, self._patience = text, self._pages - 1, PAGE_PATIENCE + 1
            if not self._pages:
                self._end_with(self.goal)
        elif self.mode not in (Mode.TEXT, Mode.BUSY):
            self._end_with(self.goal)


class Closing(SkillEpisode):
    """Back out of every menu, to the map or the battle's own, with the party and the bag as they were."""

    def __init__(self, game: CursorGame) -> None:
        super().__init__(game, SkillGoal(SkillKind.CLOSE), CLOSE_PATIENCE)
        self._before, self._chose = game.snapshot(), False

    def _best_buttons(self) -> tuple[str, ...]:
        return ("b",)

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        self._chose = self._chose or bool(menu and button == "a")
        if self.mode in (Mode.QUESTION, Mode.FORGET):
            self.ending = "wrong" if self._chose else "interrupted"
        elif self.mode in (Mode.FREE, Mode.COMMAND, Mode.REPLACE):
            before, now = self._before, self.game.snapshot() if self._chose else self._before
            self._end_with(self.goal if (before.party, before.bag) == (now.party, now.bag) else None)

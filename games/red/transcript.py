"""What is said, gathered from the two lines of the text box as they fill, scroll and clear."""

import re
from collections.abc import Iterable
from typing import Any

from ...bridge.game import Memory, Speech
from ...bridge.snapshot import Question
from .addresses import Addresses
from .text import BOX_CORNER, decode

WIDTH, BOX_ROW = 20, 12


class Transcript:
    def __init__(self, memory: Memory, at: Addresses) -> None:
        self._memory, self._tile_map = memory, at.wTileMap
        self._tiles: list[int] = []
        self._lines: list[str] = []
        self._shown = ["", ""]
        self.speaker: str | None = None

    @property
    def empty(self) -> bool:
        return not self._lines and not any(self._shown)

    def text_at(self, x: int, y: int, width: int) -> str:
        start = self._tile_map + y * WIDTH + x
        return decode(self._memory[start : start + width])

    def listen(self) -> None:
        corner = self._tile_map + BOX_ROW * WIDTH
        if self._memory[corner] != BOX_CORNER:
            return
        tiles = self._memory[corner + 2 * WIDTH + 1 : corner + 5 * WIDTH - 1]
        if tiles == self._tiles:
            return
        self._tiles = tiles
        top, bottom = decode(tiles[:18]), decode(tiles[-18:])
        old_top, old_bottom = self._shown
        if not top:  # the box is blank between pages and halfway through a scroll
            return
        if not (top.startswith(old_top) and bottom.startswith(old_bottom)):
            scrolled = old_bottom and top.startswith(old_bottom)
            self._lines += filter(None, (old_top,) if scrolled else (old_top, old_bottom))
        self._shown = [top, bottom]

    def page(self) -> str:
        return " ".join(self._shown).strip()

    def so_far(self) -> str:
        return " ".join(filter(None, self._lines + self._shown))

    def question(self, choices: Iterable[str]) -> Question:
        prices = re.findall(r"¥(\d+)", whole := self.so_far())
        return Question(self.page(), tuple(choices), whole, int(prices[-1]) if prices else 0)

    def take(self) -> Speech | None:
        text, speaker = self.so_far(), self.speaker
        self._tiles, self._lines, self._shown, self.speaker = [], [], ["", ""], None
        return Speech(speaker, text) if text else None

    def state(self) -> dict[str, Any]:
        return {"tiles": self._tiles, "lines": self._lines, "shown": self._shown, "speaker": self.speaker}

    def restore(self, state: dict[str, Any]) -> None:
        self._tiles, self._lines, self._shown = (
            list(state["tiles"]),
            list(state["lines"]),
            list(state["shown"]),
        )
        self.speaker = state["speaker"]

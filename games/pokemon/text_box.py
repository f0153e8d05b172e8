"""Dialogue, gathered from the two lines of the text box as they fill, scroll and clear."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from ...bridge.game import Memory, Speech
from ...bridge.snapshot import Question
from .text import FIRST_LETTER, SPACE, Decoder

WIDTH, HEIGHT = 20, 18  # of the screen, in tiles
BOX_ROW, BOX_CORNER = 12, 0x79  # where the text box starts, and the tile that shows it is open
BOX_SIDE = 0x7C


class Transcript:
    """The dialogue shown since it was last taken, read from the tile map. Each line is kept once."""

    def __init__(self, memory: Memory, tile_map: int, decode: Decoder) -> None:
        self._memory, self._tile_map, self._decode = memory, tile_map, decode
        self._tiles: list[int] = []
        self._lines: list[str] = []
        self._shown = ["", ""]
        self.speaker: str | None = None

    @property
    def empty(self) -> bool:
        return not self._lines and not any(self._shown)

    def text_at(self, x: int, y: int, width: int) -> str:
        """The text in `width` tiles of the screen, from column x of row y."""
        start = self._tile_map + y * WIDTH + x
        return self._decode(self._memory[start : start + width])

    def entry_at(self, x: int, y: int, width: int | None = None) -> str:
        """A menu's entry that starts here. It ends at the menu's border, or at a gap."""
        if x >= WIDTH or y >= HEIGHT:
            return ""
        start = self._tile_map + y * WIDTH + x
        tiles = self._memory[start : start + min(width or WIDTH, WIDTH - x)]
        return self._decode(takewhile(lambda tile: tile != BOX_SIDE, tiles)).split("  ")[0]

    def screen_text(self) -> str:
        """The words on the whole screen, on one line. Tiles of the map and of pictures read as spaces."""
        tiles = self._memory[self._tile_map : self._tile_map + WIDTH * HEIGHT]
        # Every box has blanks. Until one opens, some of Crystal's scenery has the numbers of letters.
        if SPACE not in tiles:
            return ""
        codes = [tile if tile >= FIRST_LETTER else 0 for tile in tiles]
        rows = (self._decode(codes[start : start + WIDTH]) for start in range(0, len(codes), WIDTH))
        return " ".join(" ".join(rows).split())

    def _box(self) -> list[int]:
        start = self._tile_map + (BOX_ROW + 2) * WIDTH + 1
        return self._memory[start : start + 3 * WIDTH - 2]

    def ignore(self) -> None:
        """Leaves what the box shows now out of the dialogue."""
        self._tiles = self._box()

    def listen(self) -> None:
        """Adds whatever is new in the box. It may be called as often as one likes."""
        if (
            self._memory[self._tile_map + BOX_ROW * WIDTH] != BOX_CORNER
            or (tiles := self._box()) == self._tiles
        ):
            return
        self._tiles = tiles
        top, bottom = self._decode(tiles[:18]), self._decode(tiles[-18:])
        old_top, old_bottom = self._shown
        if not top:  # the box is blank between pages and halfway through a scroll
            return
        if not (top.startswith(old_top) and bottom.startswith(old_bottom)):
            scrolled = old_bottom and top.startswith(old_bottom)
            self._lines += filter(None, (old_top,) if scrolled else (old_top, old_bottom))
        self._shown = [top, bottom]

    def page(self) -> str:
        """The two lines that the box last showed."""
        return " ".join(self._shown).strip()

    def so_far(self) -> str:
        """All the dialogue that has not been taken."""
        return " ".join(filter(None, self._lines + self._shown))

    def question(self, choices: Iterable[str]) -> Question:
        """The question that is being asked, with the last price that was named."""
        prices = re.findall(r"¥(\d+)", whole := self.so_far())
        return Question(self.page(), tuple(choices), whole, int(prices[-1]) if prices else 0)

    def take(self) -> Speech | None:
        """The dialogue so far, which is then forgotten."""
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

"""Full-text look-up in notes on the game: those that come with its adapter, and the user's."""

import re
import sqlite3
import textwrap
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ...bridge.io.errors import BadInput
from ...bridge.io.user_text import read_user_text

MAX_ENTRIES = 2000  # files and folders, of any kind
MAX_BYTES = 5 << 20
PASSAGE = 400  # characters
QUERY_WORDS = 60


class GuidePassage(NamedTuple):
    """A paragraph of the guide, or a piece of a long one."""

    text: str
    source: Literal["bundled", "user"]


class Guide:
    """A full-text index of the notes, for retrieval. `folder` holds .txt and .md files, at any depth."""

    def __init__(self, bundled: str = "", folder: Path | None = None) -> None:
        texts = [("bundled", bundled), *(("user", text) for text in (_read_all(folder) if folder else ()))]
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "CREATE VIRTUAL TABLE passages USING fts5(text, source UNINDEXED, tokenize=porter)"
        )
        self._index.executemany(
            "INSERT INTO passages VALUES (?, ?)",
            (
                (passage, source)
                for source, text in texts
                for paragraph in re.split(r"\n\s*\n", text)
                for passage in textwrap.wrap(" ".join(paragraph.split()), PASSAGE)
            ),
        )

    def look_up(self, about: str, count: int) -> list[GuidePassage]:
        """The passages that best match any of the words. Each word is quoted, so none is query syntax."""
        words = list(dict.fromkeys(re.findall(r"\w{3,}", about.casefold())))[:QUERY_WORDS]
        if not words:
            return []
        rows = self._index.execute(
            "SELECT text, source FROM passages WHERE passages MATCH ? ORDER BY rank, rowid LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words), count),
        )
        return [GuidePassage(*row) for row in rows]


def _read_all(folder: Path) -> list[str]:
    entries = sorted(islice(folder.rglob("*"), MAX_ENTRIES + 1))
    files = [path for path in entries if path.suffix.lower() in (".txt", ".md") and path.is_file()]
    if len(entries) > MAX_ENTRIES or sum(path.stat().st_size for path in files) > MAX_BYTES:
        raise BadInput(f"--guide takes at most {MAX_ENTRIES:,} files and {MAX_BYTES >> 20} MiB of text.")
    if not files:
        raise BadInput(f"--guide needs a folder with .txt or .md files, and {folder} is not one.")
    return [read_user_text(path, MAX_BYTES) for path in files]

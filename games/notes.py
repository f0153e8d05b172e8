"""The project's own guide to a game, for `--knowledge guide`: guide.txt in its adapter's folder."""

import inspect
from pathlib import Path

from ..bridge.game import Game


def notes_on(game: Game) -> str:
    """The text of the game's guide, or an empty string if it has none."""
    path = Path(inspect.getfile(type(game))).with_name("guide.txt")
    return path.read_text("utf-8") if path.exists() else ""

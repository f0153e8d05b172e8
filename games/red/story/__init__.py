"""The story, with the starter that the seed picks."""

from pathlib import Path

from ....bridge.story import Story
from ...story_files import read_story_files

STARTERS = ("oaks-lab/ball-1", "oaks-lab/ball-2", "oaks-lab/ball-3")


def read_story(seed: int) -> Story:
    return read_story_files(Path(__file__).parent, STARTERS[seed % len(STARTERS)])

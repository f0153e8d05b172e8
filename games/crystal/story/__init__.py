"""The story, with the starter that the seed picks."""

from pathlib import Path

from ....bridge.story import Story
from ...story_files import read_story_files

STARTERS = ("elms-lab/ball-1", "elms-lab/ball-2", "elms-lab/ball-3")


def read_story(seed: int) -> Story:
    return read_story_files(Path(__file__).parent, STARTERS[seed % len(STARTERS)])

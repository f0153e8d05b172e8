"""The story as data. `read_story` loads it.

backbone.toml is the quest graph: what can be done and what gates what, in no order. route.toml is the
reference route, which only the `walkthrough` planner is given. flags.py says where memory holds the facts
that both name.
"""

from pathlib import Path

from ....bridge.story import Story
from ...story_files import read_story_files

STARTERS = ("oaks-lab/ball-1", "oaks-lab/ball-2", "oaks-lab/ball-3")


def read_story(seed: int) -> Story:
    """The story, with the starter that the seed picks."""
    return read_story_files(Path(__file__).parent, STARTERS[seed % len(STARTERS)])

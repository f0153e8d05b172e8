"""Meadow, the bundled game: its engine, a generator of worlds, and its adapter.

The adapter starts at game.py. cartridge.py and rulebook.py read the image, reader.py the running game, and
pad.py presses buttons; stagehand.py writes states and onlooker.py decodes battle actions. engine/ is the C
source of engine.bin, generator/ builds a world from a seed, and layout.py has the records that all share.

Its own facts are the milestones, `asked:THING` once that person has said what they want, and `settled:THING`
once they have received or handed over what they had to.
"""

from .cartridge import check_state, recognises
from .game import MeadowGame
from .generator.image import build_cartridge
from .layout import FIRST_REWORDED_WORLD

__all__ = ["FIRST_REWORDED_WORLD", "MeadowGame", "build_cartridge", "check_state", "recognises"]

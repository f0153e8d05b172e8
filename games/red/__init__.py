"""The adapter for Pokémon Red and Blue. Start at game.py; games/pokemon/ has what it shares with Crystal.

    rom/     reads the cartridge once: maps, people, items, species and moves
    ram/     reads the running game into snapshots
    input/   presses buttons: walking, menus and battles
    story/   the quest graph, the reference route and the flags that they name

addresses.py says where everything is, and symbols.py where it is in a ROM hack.
editions.py recognises images and saves. stagehand.py writes states for the environments, and onlooker.py
decodes a player's battle actions.
"""

from .editions import EDITIONS, check_battery_save, check_state
from .game import RedGame

__all__ = ["EDITIONS", "RedGame", "check_battery_save", "check_state"]

"""The adapter for Pokémon Crystal. Start at game.py; games/pokemon/ has what it shares with Red.

    rom/     reads the cartridge once: maps, people, items, species and moves
    ram/     reads the running game into snapshots
    input/   presses buttons: walking, menus and battles
    story/   the quest graph, the reference route and the flags that they name

addresses.py holds the RAM and ROM addresses as module constants; unlike Red's, no cartridge can replace them.
editions.py recognises images and saves. stagehand.py writes states for the environments, and onlooker.py
decodes a player's battle actions.
"""

from .editions import EDITIONS, check_battery_save, check_state
from .game import CrystalGame
from .ram.clock import keep_saved_time

__all__ = ["EDITIONS", "CrystalGame", "check_battery_save", "check_state", "keep_saved_time"]

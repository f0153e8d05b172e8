"""Pokémon Red and Blue."""

from .editions import EDITIONS, check_battery_save, check_state
from .game import RedGame

__all__ = ["EDITIONS", "RedGame", "check_battery_save", "check_state"]

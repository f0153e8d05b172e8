"""Pokémon Crystal."""

from .editions import EDITIONS, check_battery_save, check_state
from .game import CrystalGame

__all__ = ["EDITIONS", "CrystalGame", "check_battery_save", "check_state"]

"""Meadow, the bundled game: its engine, a generator of worlds, and its adapter."""

from .cartridge import check_state, recognises
from .game import MeadowGame
from .generator.image import build_cartridge

__all__ = ["MeadowGame", "build_cartridge", "check_state", "recognises"]

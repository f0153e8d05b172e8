"""Meadow, the bundled game: its engine, a generator of worlds, and its adapter."""

from .cartridge import recognises
from .game import MeadowGame
from .generator.image import build_cartridge

__all__ = ["MeadowGame", "build_cartridge", "recognises"]

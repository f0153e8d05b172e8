"""Meadow, the bundled game."""

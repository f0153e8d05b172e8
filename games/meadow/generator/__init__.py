"""Writes a world into a Meadow cartridge, from a seed."""

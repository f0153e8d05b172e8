"""Playthroughs, their run folders, and benchmarks."""

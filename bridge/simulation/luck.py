"""Common random numbers: luck that stays the same when two simulations of one battle take other courses."""

from collections.abc import Sequence
from random import Random
from types import MethodType
from typing import Any, TypeVar

Entry = TypeVar("Entry")

SIZE = 1 << 16
TURN_DRAWS = 24  # more than one creature's turn needs
_draw = Random("luck").random
_TABLE = [_draw() for _ in range(SIZE)]
_TABLE += _TABLE  # so that a stretch that starts anywhere in the first half never runs out


class Luck:
    """A fixed table of uniform numbers, read from places that the seed picks.

    Each creature has a stretch of its own, and each of its turns a place in that. So its third attack has the
    same luck whatever came before, and rollouts of two actions differ far less by chance.
    """

    def __init__(self, seed: int) -> None:
        numbers: Any = iter(_TABLE)
        self.random = numbers.__next__
        # `deepcopy` leaves a built-in's own method bound to the original, and rebinds this kind.
        self.seek = MethodType(type(numbers).__setstate__, numbers)
        self._seed, self._stretches = seed, 0
        self.seek(self.new_stretch())

    def new_stretch(self) -> int:
        """The place at which one more creature's numbers begin."""
        self._stretches += 1
        mixed = (self._seed * 64 + self._stretches) * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
        return ((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32) % SIZE

    def choice(self, entries: Sequence[Entry]) -> Entry:
        return entries[int(self.random() * len(entries))]

    def randint(self, least: int, most: int) -> int:
        return least + int(self.random() * (most - least + 1))

"""Names for people, places and creatures. None is given twice, and none is part of another."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

LONGEST_SPECIES_NAME = 7


class Names:
    """A seeded source of unique names."""

    def __init__(self, rng: Random, words: Mapping[str, Sequence[str]]) -> None:
        self._rng, self._words = rng, words
        self._given: list[str] = []

    def pick(self, kind: str) -> str:
        return self._rng.choice(self._words[kind])

    def _fresh(self, invent: Callable[[], str]) -> str:
        name = invent()
        while any(name in other or other in name for other in self._given):
            name = invent()
        self._given.append(name)
        return name

    def person(self, title: str | None = None) -> str:
        name = self._fresh(lambda: self.pick("onsets") + self._rng.choice("aeiou") + self.pick("endings"))
        return f"{title or self.pick('trades')} {name}"

    def land(self) -> str:
        return self._fresh(lambda: self.pick("lands"))

    def species(self, element: str) -> str:
        return self._fresh(lambda: (self.pick(element) + self.pick("tails"))[:LONGEST_SPECIES_NAME])

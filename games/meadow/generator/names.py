"""Names for people, places and creatures. None is given twice, and none is part of another."""

import tomllib
from collections.abc import Callable
from importlib.resources import files
from random import Random

WORDS: dict[str, list[str]] = tomllib.loads((files(__package__ or "") / "words.toml").read_text())
LONGEST_SPECIES_NAME = 7


class Names:
    """A seeded source of unique names."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._given: list[str] = []

    def pick(self, kind: str) -> str:
        return self._rng.choice(WORDS[kind])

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

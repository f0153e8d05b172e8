"""A world's wording. Reworded worlds vary it, so that a model tuned on them cannot rely on set phrases."""

import tomllib
from importlib.resources import files
from random import Random

from ..layout import FIRST_REWORDED_WORLD

_FOLDER = files(__package__ or "")
_WORDS: dict[str, list[str]] = tomllib.loads((_FOLDER / "words.toml").read_text("utf-8"))
_VARIANTS: dict[str, dict[str, list[str]]] = tomllib.loads((_FOLDER / "wording.toml").read_text("utf-8"))


class Wording:
    """The nouns, sentences and word lists of one seed. It has its own random numbers."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(f"wording {seed}") if seed >= FIRST_REWORDED_WORLD else None
        self._nouns = {kind: self._pick(variants) for kind, variants in _VARIANTS["nouns"].items()}
        more = _VARIANTS["more"] if self._rng else {}
        self.words = {kind: words + more.get(kind, []) for kind, words in _WORDS.items()}

    def noun(self, kind: str, name: str = "") -> str:
        """A title, or what a place or thing of this kind and name is called."""
        return self._nouns[kind].format(name)

    def sentence(self, kind: str, **fields: object) -> str:
        return self._pick(_VARIANTS["sentences"][kind]).format(**fields)

    def _pick(self, variants: list[str]) -> str:
        return self._rng.choice(variants) if self._rng else variants[0]

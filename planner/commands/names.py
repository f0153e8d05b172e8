"""Matching typed names. Case, accents, apostrophes, plurals and small words do not matter."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

Named = TypeVar("Named")

SMALL_WORDS = frozenset(["the", "a", "an", "to", "of", "my", "some"])
# People add these to a name that lacks them, such as the "City" of a city's gym.
_FILLERS = frozenset(["city", "town", "island", "floor", "leader", "professor", "prof", "mr", "trainer"])
_SIGNS = str.maketrans({"♀": " f", "♂": " m", "'": "", "’": "", "‘": "", "`": ""})
SUGGESTIONS = 4


def plain(text: str) -> str:
    """The text in lower case, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", text.translate(_SIGNS)).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """The words that count, each in the singular. A number is a word of its own."""
    joined = re.sub(r"\b([a-z])\.(?=[a-z]\b)", r"\1", plain(name))  # S.S. is one word
    words = re.findall(r"[^\W\d_]+|\d+", joined)
    return tuple(_singular(word) for word in words if word not in SMALL_WORDS)


def _singular(word: str) -> str:
    if word.isdecimal():
        return word.lstrip("0") or "0"
    while word != (shorter := re.sub(r"(?<=.[^s])s$|(?<=.[sxzh])e$", "", word)):
        word = shorter
    word = re.sub(r"(?<=..)ie$", "y", word)
    return {"centre": "center"}.get(word, word)


def best_matches(typed: str, things: Iterable[Named], names: Callable[[Named], Sequence[str]]) -> list[Named]:
    """Those with exactly this name, or else those with a name that has all of its words."""
    things, words = list(things), name_words(typed)
    for wanted in (words, tuple(word for word in words if word not in _FILLERS)):
        if not wanted:
            continue
        if exact := [one for one in things if any(_is_same(wanted, name_words(name)) for name in names(one))]:
            return exact
        if partial := [
            one for one in things if any(set(wanted) <= set(name_words(name)) for name in names(one))
        ]:
            return partial
    return []


def _is_same(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Spaces do not matter either, except between numbers."""
    if first == second:
        return True
    return "".join(first) == "".join(second) and sum(map(str.isdecimal, (*first, *second))) <= 2


def is_mentioned(name: str, text: str) -> bool:
    """Whether the name's words stand in the text, in a row."""
    return bool(name_words(name)) and f" {' '.join(name_words(name))} " in f" {' '.join(name_words(text))} "


def nearest_names(typed: str, names: Iterable[str]) -> list[str]:
    """The few that are most like what was typed."""
    words = name_words(typed)

    def likeness(name: str) -> float:
        theirs = name_words(name)
        shared = len(set(words) & set(theirs)) / max(len(words), 1)
        return difflib.SequenceMatcher(None, " ".join(words), " ".join(theirs)).ratio() + shared / 2

    scored = sorted((-likeness(name), name) for name in set(names))
    return [name for score, name in scored[:SUGGESTIONS] if -score >= 0.55]


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence with the nearest names, after a space, or nothing."""
    nearest = nearest_names(typed, names)
    return f" The nearest names: {', '.join(nearest)}." if nearest else ""

"""Names for people, places and creatures. None is given twice, and none is part of another."""

from collections.abc import Callable
from random import Random

TRADES = [
    "Baker",
    "Potter",
    "Weaver",
    "Miller",
    "Tailor",
    "Cooper",
    "Smith",
    "Fisher",
    "Mason",
    "Poet",
    "Farmer",
    "Tinker",
    "Carter",
    "Piper",
]
TRAINERS = ["Scout", "Rover", "Drover", "Forager", "Nomad", "Tracker"]
_ONSETS = ["B", "Br", "D", "F", "G", "H", "J", "K", "L", "M", "N", "P", "R", "S", "T", "V", "W", "Y", "Z"]
_ENDINGS = [
    "bin",
    "co",
    "da",
    "del",
    "fi",
    "go",
    "lo",
    "lka",
    "mi",
    "mund",
    "na",
    "nto",
    "ppa",
    "ra",
    "rek",
    "ska",
    "sso",
    "tta",
    "vik",
    "wen",
]
_LANDS = [
    "Alder",
    "Amber",
    "Barley",
    "Birch",
    "Briar",
    "Clover",
    "Cress",
    "Dew",
    "Elder",
    "Fallow",
    "Fennel",
    "Gorse",
    "Hazel",
    "Heron",
    "Larch",
    "Linnet",
    "Mallow",
    "Moss",
    "Nettle",
    "Osier",
    "Plover",
    "Quince",
    "Reed",
    "Rowan",
    "Sedge",
    "Sloe",
    "Sorrel",
    "Tansy",
    "Teasel",
    "Thyme",
    "Vetch",
    "Yarrow",
]
_ROOTS = {
    "Plain": "Nib Tuft Hob Mop Wup",
    "Leaf": "Sprig Frond Twig Burr Kale",
    "Flame": "Sear Soot Wick Kiln Coal",
    "Tide": "Drip Eddy Brin Rill Slop",
    "Stone": "Crag Grit Tor Marl Flin",
    "Spark": "Fizz Jolt Arc Zing Amp",
}
_TAILS = ["let", "kin", "ow", "ik", "up", "ari", "oo", "ny"]


class Names:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._given: list[str] = []

    def _fresh(self, invent: Callable[[], str]) -> str:
        name = invent()
        while any(name in other or other in name for other in self._given):
            name = invent()
        self._given.append(name)
        return name

    def person(self, *titles: str) -> str:
        pick = self._rng.choice
        name = self._fresh(lambda: pick(_ONSETS) + pick("aeiou") + pick(_ENDINGS))
        return f"{pick(titles or TRADES)} {name}"

    def land(self) -> str:
        return self._fresh(lambda: self._rng.choice(_LANDS))

    def species(self, element: str) -> str:
        pick = self._rng.choice
        return self._fresh(lambda: (pick(_ROOTS[element].split()) + pick(_TAILS))[:7])

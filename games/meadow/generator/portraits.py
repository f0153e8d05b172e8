"""Draws each species out of ellipses and spikes, and the title's lettering."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from .art import Drawing, glyph, mirrored

SIZE = 48
# Pixel rows, and distances from the axis of symmetry: only the left half is drawn.
_Y, _COLUMN = np.indices((SIZE, SIZE // 2))
_X = SIZE // 2 - 1 - _COLUMN


def _ellipse(x: int, y: int, half_width: int, half_height: int) -> NDArray[np.bool_]:
    return ((_X - x) * half_height) ** 2 + ((_Y - y) * half_width) ** 2 < (half_width * half_height) ** 2


def _spike(x: int, base: int, height: int, lean: int) -> NDArray[np.bool_]:
    rise = base - _Y
    return (rise >= 0) & (abs((_X - x) * height - lean * rise) < 4 * (height - rise))


def portrait(element: str, rng: Random) -> Drawing:
    half = np.full(_X.shape, ".")

    def paint(shape: NDArray[np.bool_], shade: str) -> None:
        half[binary_dilation(shape).astype(bool)] = "#"
        half[shape] = shade

    coat, trim = rng.choice(["-+", "+-", ".+", "-."])
    girth, head_width, head_height = rng.randint(9, 15), rng.randint(11, 16), rng.randint(9, 11)
    face = rng.randint(22, 26)
    top = face - head_height + 3
    limbs = {"Tide": (6, 3), "Spark": (5, 10), "Stone": (5, 6)}.get(element, (3, 5))
    paint(_ellipse(girth + 2, rng.randint(32, 35), *limbs), trim)
    paint(_ellipse(0, 35, girth, 10), coat)
    half[_ellipse(0, 38, girth - 5, 6)] = "." if coat != "." else "-"
    paint(_ellipse(girth - 3, 44, 5, 3), trim)
    crests = {
        "Plain": [_ellipse(head_width - 5, top - 2, rng.randint(3, 5), rng.randint(5, 10))],
        "Leaf": [_ellipse(0, top - 3, 2, 6), _ellipse(7, top - 8, 7, rng.randint(3, 4))],
        "Flame": [_spike(6, top, 10, 3), _spike(0, top - 1, 13, 0)],
        "Tide": [_ellipse(head_width + 1, face - 3, 6, 4), _ellipse(0, top - 3, 3, 7)],
        "Stone": [_spike(head_width - 4, top + 5, 10, 6), _ellipse(0, top - 1, 7, 5)],
        "Spark": [_spike(head_width - 6, top + 2, 14, 8)],
    }
    for crest in crests[element]:
        paint(crest, trim)
    paint(_ellipse(0, face, head_width, head_height), coat)
    eye_x, eye_size = rng.randint(4, 6), rng.randint(3, 4)
    paint(_ellipse(eye_x, face - 1, 3, eye_size), ".")
    half[_ellipse(eye_x - 1, face, 2, eye_size - 1)] = "#"
    half[_ellipse(0, face + 5, rng.randint(2, 5), 2) & (face + 5 <= _Y)] = "#"
    return mirrored(half)


def lettering(word: str) -> Drawing:
    """Three times as tall and twice as wide as text, with a shadow."""
    ink = np.hstack([glyph(letter) for letter in word]).repeat(3, axis=0).repeat(2, axis=1) == "#"
    ink |= np.roll(ink, 1, axis=1)
    return np.select([ink, np.roll(ink, (2, 2), axis=(0, 1))], ["#", "-"], ".")

"""Python's garbage collector during a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 10_000  # between collections. With Python's 700, most of a decision's objects outlive several


@contextmanager
def lighter_collection() -> Iterator[None]:
    """Collects less often, and never scans what exists now (modules, the atlas), until the block ends."""
    young, *older = gc.get_threshold()
    if not young or young >= YOUNG_OBJECTS:  # another run, or the program that called, has it in hand
        yield
        return
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
        gc.unfreeze()

"""Python's garbage collector during a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def setup_exempt_from_collection() -> Iterator[None]:
    """Keeps the collector from scanning what exists now, such as modules and the atlas, until the block ends.

    A full collection would otherwise stop the game for several frames.
    """
    if gc.get_freeze_count():  # by another run, or by the program that called
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()

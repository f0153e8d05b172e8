"""The PyBoy release that Tallgrass needs. This imports no PyBoy, so it can speak of one that is too old."""

import re
from importlib.metadata import version

from ...bridge.io.errors import BadInput

PYBOY = "2.8.1"  # as pyproject.toml pins it
OLDEST_THAT_RUNS = (2, 7)


def other_pyboy() -> str | None:
    """Words for a user who has another release installed."""
    if (installed := version("pyboy")) == PYBOY:
        return None
    return f"PyBoy {installed} is installed, and Tallgrass needs {PYBOY}: pip install pyboy=={PYBOY}"


def require_usable_pyboy() -> None:
    if tuple(map(int, re.findall(r"\d+", version("pyboy")))) < OLDEST_THAT_RUNS:
        raise BadInput(other_pyboy())

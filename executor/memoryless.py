"""The base of walkers, battlers and skill policies that have no state to save."""

from typing import Any


class Memoryless:
    """A policy whose choice depends only on what it is given."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass

"""Whatever picks the next step towards a waypoint. Nothing here imports torch."""

import random
from dataclasses import replace
from math import dist
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..bridge.controls import Direction
from ..bridge.errors import BadInput
from ..bridge.geography import Tile
from ..envs.grid_rules import cell_at, index_of, landings, possible_moves
from ..envs.observation import allowed_actions
from ..envs.view import View
from .astar import cheapest_moves
from .navigation.inference import action_logits
from .navigation.weights import load_weights
from .training.policy_file import Weights

SHIPPED_POLICY = Path(__file__).parent / "navigation" / "policy.safetensors"


class Walker(Protocol):
    def choose(self, view: View) -> Direction | None:
        """The next step, or None if it has no move to offer."""
        ...

    def state(self) -> dict[str, Any]:
        """JSON from which `restore` makes a new walker go on exactly as this one would."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...


class Memoryless:
    """For walkers whose choice depends on the view alone."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass


class AStarWalker(Memoryless):
    """Takes a cheapest way inside the window."""

    def choose(self, view: View) -> Direction | None:
        moves = cheapest_moves(view)
        return moves[0] if moves else None


class PlainAStarWalker(AStarWalker):
    """Takes a shortest way, through grass or not. A yardstick."""

    def choose(self, view: View) -> Direction | None:
        mown = np.where(view.tiles == Tile.GRASS, np.uint8(Tile.FLOOR), view.tiles)
        return super().choose(replace(view, tiles=mown))


class GreedyWalker(Memoryless):
    """Takes the possible move that ends nearest to the waypoint, as the crow flies. A yardstick."""

    def choose(self, view: View) -> Direction | None:
        ends = landings(view)[:, index_of(view.player)].tolist()
        return min(
            possible_moves(view), key=lambda move: dist(cell_at(ends[move]), view.waypoint), default=None
        )


class PolicyWalker(Memoryless):
    """Takes the learned policy's likeliest allowed action. None is its choice to wait."""

    _MOVES = (*Direction, None)  # by action

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._scene: object = None
        self._actions: list[int] = []  # by the player's cell index

    def choose(self, view: View) -> Direction | None:
        # By content, since a caller may fill the same arrays again.
        scene = view.waypoint, view.tiles.tobytes(), view.fences.tobytes(), view.people.tobytes()
        if scene != self._scene:
            logits = np.where(allowed_actions(landings(view)), action_logits(self._weights, view), -np.inf)
            self._scene, self._actions = scene, logits.argmax(axis=1).tolist()
        return self._MOVES[self._actions[index_of(view.player)]]


class RandomWalker:
    """Takes any possible move, each as likely as the next."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._draws = 0

    def choose(self, view: View) -> Direction | None:
        moves = possible_moves(view)
        if not moves:
            return None
        self._draws += 1
        # A generator for each draw keeps the state down to two numbers.
        return random.Random(f"{self._seed}/{self._draws}").choice(moves)

    def state(self) -> dict[str, Any]:
        return {"seed": self._seed, "draws": self._draws}

    def restore(self, state: dict[str, Any]) -> None:
        self._seed, self._draws = state["seed"], state["draws"]


def policy_file(spec: str) -> Path | None:
    """The weights that an `--executor` value stands for, if any."""
    if spec in ("astar", "random"):
        return None
    path = SHIPPED_POLICY if spec == "learned" else Path(spec).expanduser()
    if not path.is_file():
        raise BadInput(f"There is no policy file at {path}. Give learned, astar, random or a policy file.")
    return path


def make_walker(spec: str, seed: int) -> Walker:
    """`spec` is learned, astar, random, or the path of a policy file."""
    path = policy_file(spec)
    if path is None:
        return AStarWalker() if spec == "astar" else RandomWalker(seed)
    return PolicyWalker(load_weights(path))

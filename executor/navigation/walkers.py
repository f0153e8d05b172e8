"""Walkers: navigation policies, which choose each step towards a waypoint. Nothing here imports torch."""

import operator
import random
from collections.abc import Callable
from dataclasses import replace
from math import dist
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL.Image import Image

from ...bridge.controls import Direction
from ...bridge.geography import Tile
from ...bridge.io.errors import BadInput
from ...bridge.io.user_code import UserPolicy, names_class
from ...envs.frames import to_frame
from ...envs.navigation.grid_rules import cell_at, index_of, move_destinations, possible_moves
from ...envs.navigation.observation import allowed_actions
from ...envs.navigation.screen_goal import (
    FARTHEST,
    SCREEN_OBSERVATION_VERSION,
    ScreenObservations,
    screen_observations,
)
from ...envs.navigation.view import View
from ..memoryless import Memoryless
from ..skills.policies import PIXELS, is_skill_policy
from ..skills.policies import SHIPPED_POLICY as SHIPPED_SKILLS
from ..training.policy_file import PolicyFormat, Weights
from .astar import cheapest_moves
from .inference import action_logits
from .weights import load_weights

SHIPPED_POLICY = Path(__file__).with_name("policy.safetensors")
SCREEN_PART = np.s_[..., 8:64, 12:68]  # of a frame: three cells to each side of the player
_SCREEN_LAYERS = {
    "fine": (16, 1, 8, 8),
    "coarse": (24, 16, 4, 4),
    "scene": (64, 24 * 5 * 5),
    "mix": (128, 64 + 4),
    "action": (len(Direction), 128),
}
SCREEN_FORM = PolicyFormat(
    "tallgrass.screen-walk",
    "screen",
    SCREEN_OBSERVATION_VERSION,
    {f"{name}.weight": shape for name, shape in _SCREEN_LAYERS.items()}
    | {f"{name}.bias": shape[:1] for name, shape in _SCREEN_LAYERS.items()},
    "world-model transfer",
)


class Walker(Protocol):
    """A navigation policy. The tree sets a nearby waypoint, and asks it for each step there."""

    def choose(self, view: View) -> Direction | None:
        """The next step, or None if it has no move to offer."""
        ...

    def state(self) -> dict[str, Any]:
        """JSON from which `restore` makes a new walker go on exactly as this one would."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...


class AStarWalker(Memoryless):
    """Takes a cheapest path inside the window, where grass costs more than floor."""

    def choose(self, view: View) -> Direction | None:
        moves = cheapest_moves(view)
        return moves[0] if moves else None


class PlainAStarWalker(AStarWalker):
    """A baseline that takes a shortest path, through grass or not."""

    def choose(self, view: View) -> Direction | None:
        mown = np.where(view.tiles == Tile.GRASS, np.uint8(Tile.FLOOR), view.tiles)
        return super().choose(replace(view, tiles=mown))


class GreedyWalker(Memoryless):
    """A baseline that takes the possible move that ends nearest to the waypoint in a straight line."""

    def choose(self, view: View) -> Direction | None:
        ends = move_destinations(view)[:, index_of(view.player)].tolist()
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
            logits = np.where(
                allowed_actions(move_destinations(view)), action_logits(self._weights, view), -np.inf
            )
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


class ScreenWalker:
    """Samples each step from a policy that sees the screen and the waypoint's offset, with no action mask."""

    # A bump starts a new path segment, so the tree would never find that this walker has stalled.
    PATIENCE = 24  # presses without reaching a waypoint, after which it offers no move

    def __init__(self, weights: Weights, seed: int) -> None:
        self._weights, self._seed = weights, seed
        self._draws = self._tries = 0
        self.screen: Callable[[], Image] | None = None  # to be set before it walks

    def choose(self, view: View) -> Direction | None:
        assert self.screen
        if self._tries == self.PATIENCE:
            self._tries = 0
            return None
        goal = view.waypoint[0] - view.player[0], view.waypoint[1] - view.player[1]
        logits = screen_logits(
            self._weights, screen_observations(to_frame(self.screen())[None], np.array([goal]))
        )[0]
        self._draws += 1
        noise = np.random.default_rng([self._seed, self._draws]).gumbel(size=len(Direction))
        direction = Direction(int((logits + noise).argmax()))
        self._tries = 0 if direction.offset == goal else self._tries + 1
        return direction

    def state(self) -> dict[str, Any]:
        return {"seed": self._seed, "draws": self._draws, "tries": self._tries}

    def restore(self, state: dict[str, Any]) -> None:
        self._seed, self._draws, self._tries = state["seed"], state["draws"], state["tries"]


class UserWalker(UserPolicy):
    """A user's `MODULE:CLASS` as a walker, with each of its choices checked."""

    def __init__(self, spec: str, seed: int) -> None:
        super().__init__(spec, "walker", ("view",), seed=seed)

    def choose(self, view: View) -> Direction | None:
        choice = self.instance.choose(view)
        try:
            return None if choice is None else Direction(operator.index(choice))
        except (TypeError, ValueError):
            raise ValueError(
                f"{self.label} returned {choice!r:.80}. "
                "It must return a Direction, its number (0 to 3) or None."
            ) from None


def screen_logits(weights: Weights, sight: ScreenObservations) -> NDArray[np.float32]:
    """The screen policy's forward pass, in NumPy. The logits are indexed [batch, direction]."""

    def layer(name: str, inputs: NDArray[Any]) -> NDArray[np.float32]:
        weight = weights[f"{name}.weight"]
        return inputs @ weight.reshape(len(weight), -1).T + weights[f"{name}.bias"]

    cells, goal = sight["still"][SCREEN_PART] / np.float32(127.5) - 1, sight["goal"]
    for name in ("fine", "coarse"):
        side = _SCREEN_LAYERS[name][-1]
        patches = sliding_window_view(cells, (side, side), (2, 3))[:, :, :: side // 2, :: side // 2]
        patches = np.moveaxis(patches, 1, 3)
        cells = np.moveaxis(np.maximum(layer(name, patches.reshape(*patches.shape[:3], -1)), 0), 3, 1)
    scene = np.maximum(layer("scene", cells.reshape(len(cells), -1)), 0)
    return layer("action", np.maximum(layer("mix", np.hstack([scene, goal / FARTHEST, np.sign(goal)])), 0))


def policy_file(spec: str) -> Path | None:
    """The weights that an `--executor` value stands for, if any."""
    if spec in ("astar", "random") or names_class(spec):
        return None
    path = {"learned": SHIPPED_POLICY, PIXELS: SHIPPED_SKILLS}.get(spec) or Path(spec).expanduser()
    if not path.is_file():
        raise BadInput(
            f"There is no policy file at {path}. "
            "Give learned, pixels, astar, random, a policy file or MODULE:CLASS."
        )
    return path


def make_walker(spec: str, seed: int) -> Walker:
    """The walker for an `--executor` value: learned, astar, random, a policy file or MODULE:CLASS.

    A skill policy walks by its own buttons. A* then takes the few steps that start a slide.
    """
    if is_skill_policy(spec):
        return AStarWalker()
    if names_class(spec):
        return UserWalker(spec, seed)
    path = policy_file(spec)
    if path is None:
        return AStarWalker() if spec == "astar" else RandomWalker(seed)
    return (
        ScreenWalker(SCREEN_FORM.load(path), seed)
        if SCREEN_FORM.claims(path)
        else PolicyWalker(load_weights(path))
    )

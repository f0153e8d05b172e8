"""The policies that the transfer test compares, and their evaluation."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...envs.navigation.screen_goal import ScreenObservations
from ...executor.navigation.walkers import screen_logits
from ...executor.training.policy_file import Weights
from ...world_model.walks import OFFSETS, Dynamics, IntArray, Walks, WalkTask
from .emulator_dynamics import EmulatorDynamics

Chooser = Callable[[ScreenObservations], IntArray]


def policy_chooser(weights: Weights, rng: Generator) -> Chooser:
    """A policy that samples from a trained screen walker."""

    def choose(sight: ScreenObservations) -> IntArray:
        logits = screen_logits(weights, sight)
        return (logits + rng.gumbel(size=logits.shape)).argmax(1)

    return choose


def blind_chooser(epsilon: float, rng: Generator) -> Chooser:
    """A policy that heads for the goal without looking, and presses at random with the chance `epsilon`."""

    def choose(sight: ScreenObservations) -> IntArray:
        nearer = (sight["goal"] @ OFFSETS.T > 0) & (rng.random((len(sight["goal"]), 1)) >= epsilon)
        return (nearer + rng.random(nearer.shape)).argmax(1)

    return choose


def arrivals(dynamics: Dynamics, tasks: Sequence[WalkTask], choose: Chooser, slots: int) -> NDArray[np.bool_]:
    """Plays each task, `slots` at a time, and says whether its goal was reached."""
    walks, arrived = Walks(dynamics, slots), np.zeros(len(tasks), bool)
    for first in range(0, len(tasks), slots):
        going = np.arange(len(tasks[first : first + slots]))
        for slot in going.tolist():
            walks.begin(slot, tasks[first + slot])
        while len(going):
            results = walks.step(going, choose(walks.see(going)))
            arrived[first + going] = results.arrived
            going = going[~(results.terminated | results.truncated)]
    return arrived


def astar_arrivals(real: EmulatorDynamics, tasks: Sequence[WalkTask], rng: Generator) -> NDArray[np.bool_]:
    """Like `arrivals`, for A*, which reads the game's memory."""

    def arrives(task: WalkTask) -> bool:
        aimed = False

        def choose(_: ScreenObservations) -> IntArray:
            nonlocal aimed
            aimed = aimed or bool(real.emulators[0].choose_goal(task.seed))
            way = real.emulators[0].astar()
            return np.array([rng.integers(len(Direction)) if way is None else way])  # someone bars the way

        return arrivals(real, [task], choose, 1).item()

    return np.array([arrives(task) for task in tasks])

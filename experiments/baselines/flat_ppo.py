"""The flat baseline without a planner: PPO, trained on Play-v0 in the world that it then plays."""

import threading
from contextlib import closing
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import PPO

from ...bridge.controls import BUTTONS
from ...bridge.events import Event, Recorder
from ...envs.emulator.machine import Emulator
from ...envs.play import HELD, RELEASED, SCREEN
from ..environments import make_play
from ..settings import Settings

ROLLOUT = 512  # steps; training goes on to a multiple of it
_SMALL = gymnasium.spaces.Box(0, 255, (1, SCREEN[0] // 2, SCREEN[1] // 2), np.uint8)


class Trained(Event):
    """The event that sums up the flat PPO baseline's training."""

    event: Literal["trained"] = "trained"
    steps: int
    episodes: int
    reward: float  # of all steps together: the milestones that were won in training


class PPOPresser:
    """A PPO policy from screens to buttons, which the constructor trains.

    The frames of training do not count against the run's budget.
    """

    def __init__(
        self, settings: Settings, steps: int, emulator: Emulator, record: Recorder, stop: threading.Event
    ) -> None:
        episode = max(1, settings.max_frames // (HELD + RELEASED))
        whole = make_play(settings.cartridge, settings.seed, settings.until, episode)
        rewards, ends = list[float](), list[bool]()

        def on_step(step: dict[str, Any], _: object) -> bool:
            rewards.append(float(step["rewards"][0]))
            ends.append(bool(step["dones"][0]))
            return not stop.is_set()

        with closing(gymnasium.wrappers.TransformObservation(whole, _shrink, _SMALL)) as env:
            self._model = PPO(
                "CnnPolicy",
                env,
                n_steps=ROLLOUT,
                n_epochs=3,
                gamma=0.998,
                ent_coef=0.01,
                seed=settings.seed,
                device="cpu",
            ).learn(steps, on_step)
        record(Trained(steps=len(rewards), episodes=1 + sum(ends[:-1]), reward=sum(rewards)))
        self._emulator = emulator

    def choose(self) -> str | None:
        """Samples a button. The likeliest alone would be pressed for ever on an unchanging screen."""
        action, _ = self._model.predict(_shrink(np.array(self._emulator.screen())))
        return (*BUTTONS, None)[int(action)]


def _shrink(screen: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Half the size, in grey."""
    return screen[None, ::2, ::2].mean(axis=-1).astype(np.uint8)

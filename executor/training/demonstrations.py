"""Demonstrations in memory: one recorded episode, and a table of transitions for offline learning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Columns: TypeAlias = dict[str, NDArray[Any]]
FLAT_OBSERVATION = "vector"  # the name of an observation that has no parts


@dataclass(frozen=True)
class Demonstration:
    """One recorded episode. As in Minari, there is one more observation and mask than there are actions."""

    observations: Columns
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    forced: NDArray[np.bool_]  # the game left no choice of move, so the action is not one to copy
    terminated: bool
    notes: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        seen: Sequence[tuple[Any, NDArray[np.bool_]]],
        done: Sequence[tuple[int, float, bool]],
        terminated: bool,
        **notes: Any,
    ) -> "Demonstration":
        """Builds one from each (observation, mask), and each (action, reward, forced) between them."""
        observations, masks = zip(*seen, strict=True)
        parts = [one if isinstance(one, dict) else {FLAT_OBSERVATION: one} for one in observations]
        actions, rewards, forced = zip(*done, strict=True)
        return cls(
            {name: np.array([part[name] for part in parts]) for name in parts[0]},
            np.array(masks),
            np.array(actions, np.int64),
            np.array(rewards, np.float32),
            np.array(forced),
            terminated,
            notes,
        )


class Transitions:
    """The transitions of many episodes, as arrays.

    `observations` and `masks` have a row for each observation. The other arrays have one for each transition,
    and transition i leads from row `rows[i]` to the row after it.
    """

    def __init__(self, episodes: Sequence[Demonstration]) -> None:
        join = np.concatenate
        self.observations = {
            name: join([one.observations[name] for one in episodes]) for name in episodes[0].observations
        }
        self.masks = join([one.masks for one in episodes])
        self.rows = np.flatnonzero(join([np.arange(len(one.masks)) < len(one.actions) for one in episodes]))
        self.actions = join([one.actions for one in episodes])
        self.rewards = join([one.rewards for one in episodes])
        self.chosen = ~join([one.forced for one in episodes])
        self.ends = join(
            [(np.arange(len(one.actions)) == len(one.actions) - 1) & one.terminated for one in episodes]
        )

    def __len__(self) -> int:
        return len(self.rows)

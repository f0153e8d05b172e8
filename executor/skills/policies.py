"""Skill policies, which choose each button for a goal. Only a network's imports torch, once it is made."""

import json
import operator
import sys
from pathlib import Path
from typing import Any, Protocol, get_args

import numpy as np

from ...bridge.io.errors import BadInput
from ...bridge.io.tensor_file import read_metadata
from ...bridge.io.user_code import UserPolicy, load_class, names_class
from ...envs.skills.episode import ACTIONS
from ...envs.skills.observation import OBSERVATION_VERSION, Observation, ObservationKind
from ..memoryless import Memoryless
from ..training.policy_file import PolicyFormat, Weights

PIXELS = "pixels"  # as a value of --executor
SHIPPED_POLICY = Path(__file__).with_name("policy.safetensors")
FORM = PolicyFormat("tallgrass.skills", "skill", OBSERVATION_VERSION, {})  # its tensors go by its extractor
TEMPERATURE = 0.5  # the likeliest action alone could repeat a bump for ever


class SkillPolicy(Protocol):
    """A policy for Subgoal-v0. In a run, the tree sets each goal and asks it for the buttons."""

    observation: ObservationKind

    def act(self, observation: Observation, seed: int) -> int:
        """The next action. Any chance in it comes from the seed."""
        ...

    def state(self) -> dict[str, Any]: ...
    def restore(self, state: dict[str, Any]) -> None: ...


class RandomButtons(Memoryless):
    """A baseline that takes any action, each as likely as the next."""

    observation: ObservationKind = "pixels"

    def act(self, observation: Observation, seed: int) -> int:
        return int(np.random.default_rng(seed).integers(len(ACTIONS)))


class NetworkPolicy(Memoryless):
    """Samples a trained network's actions."""

    def __init__(
        self, weights: Weights, observation: ObservationKind = "pixels", extractor: str | None = None
    ) -> None:
        import torch

        from .network import SkillNetwork

        torch.set_num_threads(1)  # one small observation at a time gains nothing from more
        self.observation: ObservationKind = observation
        self._network = SkillNetwork.untrained(observation, extractor)
        self._network.adopt(weights)
        self._network.set_training_mode(False)

    @classmethod
    def load(cls, path: Path) -> "NetworkPolicy":
        """Reads a policy file. It never imports a module because a file names it."""
        weights = FORM.load(path)
        try:
            curriculum = dict(json.loads(read_metadata(path).get("curriculum", "{}")))
        except (ValueError, TypeError):
            raise BadInput(f"{path} is not a usable skill policy: its curriculum is damaged.") from None
        extractor, observation = curriculum.get("extractor"), curriculum.get("observation", "pixels")
        if extractor and (module := str(extractor).partition(":")[0]) not in sys.modules:
            raise BadInput(
                f"{path} needs the feature extractor {extractor}. If you trust it, add --extend {module}."
            )
        return cls(weights, "roles" if observation == "roles" else "pixels", extractor)

    def act(self, observation: Observation, seed: int) -> int:
        noise = np.random.default_rng(seed).gumbel(size=len(ACTIONS))
        return int((self._network.logits_of(observation) / TEMPERATURE + noise).argmax())


class UserSkillPolicy(UserPolicy):
    """A user's `MODULE:CLASS` that has `act`, with each of its actions checked."""

    def __init__(self, spec: str, seed: int) -> None:
        super().__init__(spec, "skill policy", ("observation",), "act", seed=seed)
        self.observation: ObservationKind = getattr(self.instance, "observation", "pixels")
        if self.observation not in get_args(ObservationKind):
            raise BadInput(
                f"{self.label} has the observation {self.observation!r:.80}. It must be pixels or roles."
            )

    def act(self, observation: Observation, seed: int) -> int:
        action = self.instance.act(observation)
        try:
            return range(len(ACTIONS)).index(operator.index(action))
        except (TypeError, ValueError):
            raise ValueError(
                f"{self.label} returned {action!r:.80}. It must return a number from 0 to {len(ACTIONS) - 1}."
            ) from None


def is_skill_policy(spec: str) -> bool:
    """Whether an `--executor` value presses buttons, where the others only choose steps."""
    if names_class(spec):
        found = load_class(spec, "walker")
        return hasattr(found, "act") and not hasattr(found, "choose")
    return spec == PIXELS or (
        spec not in ("learned", "astar", "random") and FORM.claims(Path(spec).expanduser())
    )


def make_skill_policy(spec: str, seed: int) -> SkillPolicy:
    """The policy for `pixels`, a policy file or MODULE:CLASS."""
    if names_class(spec):
        return UserSkillPolicy(spec, seed)
    return NetworkPolicy.load(SHIPPED_POLICY if spec in (PIXELS, "learned") else Path(spec).expanduser())

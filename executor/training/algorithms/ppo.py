"""Learning from reward: PPO, or another of SB3's on-policy algorithms that a curriculum names."""

import inspect
from typing import Any

from gymnasium.vector import VectorEnv
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from ....bridge.io.errors import BadInput
from ....bridge.io.user_code import load_class
from ..curriculum import CurriculumStage, PPOStage, RewardStage
from ..vec_env import SB3VecEnv


def algorithm_of(stage: CurriculumStage, usual: type[OnPolicyAlgorithm]) -> type[OnPolicyAlgorithm]:
    """The algorithm that the stage names, or else the usual one."""
    if not (isinstance(stage, PPOStage) and stage.algorithm):
        return usual
    if not issubclass(found := load_class(stage.algorithm, "algorithm"), OnPolicyAlgorithm):
        raise BadInput(
            f"The algorithm {stage.algorithm} must derive from SB3's OnPolicyAlgorithm, since all stages "
            "train one actor and critic. Train any other with plain SB3 on Subgoal-v0."
        )
    return found


class PPOLearner:
    """A `Learner` that runs an algorithm on an existing policy. It gets those `arguments` that it names."""

    def __init__(
        self,
        stage: RewardStage,
        policy: Any,
        env: VectorEnv[Any, Any, Any],
        algorithm: type[OnPolicyAlgorithm] = MaskablePPO,
        **arguments: Any,
    ) -> None:
        self._stage, self._env = stage, SB3VecEnv(env)
        offered: dict[str, Any] = {
            "n_steps": stage.steps,
            "batch_size": stage.batch,
            "n_epochs": stage.epochs,
        }
        # Without a discount, the return is the episode's own score, which is what imitation teaches a critic.
        offered |= {"gae_lambda": stage.gae_lambda, "gamma": 1.0, "device": policy.device} | arguments
        named = {
            name
            for kind in algorithm.__mro__[: algorithm.__mro__.index(OnPolicyAlgorithm)]
            for name in inspect.signature(kind).parameters
        }
        self._model = algorithm(
            type(policy), self._env, **{key: offered[key] for key in offered if key in named}
        )
        self._model.set_logger(Logger(None, []))  # the default one leaves a folder behind
        self._model.policy = policy
        self.optimizer = policy.optimizer = policy.optimizer_class(
            policy.parameters(), **policy.optimizer_kwargs
        )

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        """Collects one rollout and updates on it. Episodes start afresh, so no checkpoint holds one."""
        model, stage = self._model, self._stage
        remaining = 1 - stage.anneal * number / stage.rounds
        model.lr_schedule, model.ent_coef = (
            (lambda _: stage.learning_rate * remaining),
            stage.entropy * remaining,
        )
        model.set_random_seed(seed)
        model.learn(model.n_steps * model.n_envs)
        logged, successes = model.logger.name_to_value, self._env.successes
        metrics = {"episodes": len(successes), "success_rate": sum(successes) / max(1, len(successes))}
        for name, key, sign in (("entropy", "train/entropy_loss", -1), ("approx_kl", "train/approx_kl", 1)):
            if key in logged:
                metrics[name] = sign * float(logged[key])
        return metrics

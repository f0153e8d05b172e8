"""PPO with action masks, by sb3-contrib's MaskablePPO."""

from typing import Any

from gymnasium.vector import VectorEnv
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from ..curriculum import RewardStage
from ..vec_env import SB3VecEnv


class PPOLearner:
    """A `Learner` that runs PPO on an existing policy. `arguments` go to MaskablePPO."""

    def __init__(
        self, stage: RewardStage, policy: Any, env: VectorEnv[Any, Any, Any], **arguments: Any
    ) -> None:
        self._stage, self._env = stage, SB3VecEnv(env)
        self._model = MaskablePPO(
            type(policy),
            self._env,
            n_steps=stage.steps,
            batch_size=stage.batch,
            n_epochs=stage.epochs,
            gae_lambda=stage.gae_lambda,
            gamma=1.0,  # the return is then the episode's own score, which imitation taught the critic
            device=policy.device,
            **arguments,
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
        return {
            "episodes": len(successes),
            "success_rate": sum(successes) / max(1, len(successes)),
            "entropy": -float(logged["train/entropy_loss"]),
            "approx_kl": float(logged["train/approx_kl"]),
        }

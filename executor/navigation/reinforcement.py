"""Learning from reward: MaskablePPO on NavigateGrid-v0."""

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger

from ...envs.grid_env import NavigateGridEnv
from .curriculum import PPOStage
from .network import NavigationPolicy


class Reinforcement:
    def __init__(self, stage: PPOStage, policy: NavigationPolicy) -> None:
        self._model = MaskablePPO(
            NavigationPolicy,
            make_vec_env(NavigateGridEnv, stage.envs, env_kwargs=stage.grids.model_dump()),
            learning_rate=stage.learning_rate,
            n_steps=stage.steps,
            batch_size=stage.batch,
            n_epochs=stage.epochs,
            gamma=1.0,  # the return is then the cost of the way, which imitation taught the critic
            vf_coef=0.05,  # the critic shares the map, and should not bend it to suit itself
            stats_window_size=stage.envs * stage.steps,
            device=policy.device,
        )
        self._model.set_logger(Logger(None, []))  # the default one leaves a folder behind
        self._model.policy = policy
        self.optimizer = policy.optimizer = policy.optimizer_class(
            policy.parameters(), **policy.optimizer_kwargs
        )

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        """One rollout from fresh episodes and its updates, so that a round needs only the checkpoint."""
        model = self._model
        model.set_random_seed(seed)
        model.learn(model.n_steps * model.n_envs)
        return {
            "arrivals": sum(model.ep_success_buffer or ()),
            "approx_kl": float(model.logger.name_to_value["train/approx_kl"]),
        }

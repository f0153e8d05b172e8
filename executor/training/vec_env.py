"""The adapter from a Gymnasium vector environment to Stable-Baselines3's own `VecEnv` interface."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn


class SB3VecEnv(VecEnv):
    """A Gymnasium `VectorEnv` as an SB3 `VecEnv`. It must reset in the step that ends an episode.

    For MaskablePPO, give it an `action_masks()` with a row for each environment. Of a step's `info`, only the
    last observation and `is_success` of an ended episode are passed on. `indices` are ignored.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if env.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise ValueError("SB3 needs a vector environment whose autoreset_mode is SAME_STEP.")
        self._env = env
        self.successes: list[bool] = []  # `is_success` of the episodes that have ended since the last reset
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> VecEnvObs:
        self.successes = []
        # Both libraries seed environment i with the first seed plus i.
        observations, _ = self._env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        dones, successes = terminated | truncated, info.get("final_info", {}).get("is_success")
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(dones).tolist():
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index]["TimeLimit.truncated"] = bool(truncated[index] and not terminated[index])
            if successes is not None:
                infos[index]["is_success"] = success = bool(successes[index])
                self.successes.append(success)
        return observations, rewards, dones, infos

    def close(self) -> None:
        self._env.close()

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> Any:
        """Calls a method of the vector environment, which must return a row for each environment."""
        return getattr(self._env, method_name)(*arguments, **keywords)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

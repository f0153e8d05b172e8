"""A skill policy: python examples/my_policy.py 20000, then play with --executor my_policy:Trained"""

import sys
from typing import Any

import gymnasium
from stable_baselines3 import PPO

MODEL = "my_policy.zip"


class Trained:
    observation = "roles"

    def __init__(self, seed: int) -> None:
        self.model = PPO.load(MODEL)  # this unpickles, so load only a file that you trust
        self.model.set_random_seed(seed)

    def act(self, observation: dict[str, Any]) -> int:
        return int(self.model.predict(observation)[0])


if __name__ == "__main__":
    env = gymnasium.make("tallgrass.envs:Subgoal-v0", observation=Trained.observation, split="all")
    model = PPO("MultiInputPolicy", env, learning_rate=0.001, n_steps=512, gamma=0.9, seed=0, verbose=1)
    model.learn(int(sys.argv[1])).save(MODEL)

"""The shipped feature extractor, with its goal or its screens replaced by zeros."""

from tallgrass.executor.skills.network import ScreenGoalExtractor
from torch import Tensor


class NoGoal(ScreenGoalExtractor):
    def forward(self, observation: dict[str, Tensor]) -> Tensor:
        return super().forward(
            observation | {key: 0 * observation[key] for key in ("achieved_goal", "desired_goal")}
        )


class NoScreen(ScreenGoalExtractor):
    def forward(self, observation: dict[str, Tensor]) -> Tensor:
        return super().forward(observation | {"observation": 0 * observation["observation"]})

"""The skill network as an SB3 policy: a small convolutional network that is told its goal."""

from typing import Any, cast

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import MultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn
from torch.nn.functional import conv2d, one_hot, pad

from ...bridge.io.errors import BadInput
from ...bridge.io.user_code import load_class
from ...envs.frames import CELL, HEIGHT, WIDTH
from ...envs.skills.episode import ACTIONS
from ...envs.skills.goals import ALPHABET, COUNT, LETTER_SCALE, LETTERS, NAME, OFFSET, SIGHT
from ...envs.skills.observation import SCREENS, Observation, ObservationKind, observation_space
from ..training.policy_file import Weights

TILE, ROWS, COLUMNS = CELL // 2, HEIGHT // CELL, WIDTH // CELL  # a tile holds a letter, and a cell the player
TILE_WIDTH, GLYPH, CELL_WIDTH, SQUEEZED, GOAL_WIDTH, HIDDEN = 24, 12, 48, 12, 64, 256
BLOCKS = 3
_SIDE = 2 * SIGHT + 1


class ScreenGoalExtractor(BaseFeaturesExtractor):
    """Features of the screens and the goal.

    The goal's tile is marked on the grid of cells, and its name is slid over the grid of tiles to find where
    the screen shows it. What a letter, a wall or a cursor looks like is learned.
    """

    def __init__(self, space: spaces.Dict) -> None:
        super().__init__(space, SQUEEZED * ROWS * COLUMNS + CELL_WIDTH + GOAL_WIDTH)
        self.tiles = nn.Conv2d(SCREENS, TILE_WIDTH, TILE, TILE)
        self.glyphs = nn.Conv2d(TILE_WIDTH, GLYPH, 1)
        self.letters = nn.Embedding(len(ALPHABET) + 2, GLYPH, padding_idx=0)
        self.cells = nn.Conv2d(TILE_WIDTH + 1, CELL_WIDTH, 2, 2)
        self.places = nn.Parameter(0.1 * torch.randn(CELL_WIDTH, ROWS, COLUMNS))
        self.marker = nn.Parameter(torch.randn(CELL_WIDTH, 1, 1))
        self.goal = nn.Linear(COUNT.stop + 2 * _SIDE + COUNT.stop - COUNT.start, GOAL_WIDTH)
        self.modulation = nn.Linear(GOAL_WIDTH, CELL_WIDTH * BLOCKS)
        self.blocks = nn.ModuleList(nn.Conv2d(CELL_WIDTH, CELL_WIDTH, 3, padding=1) for _ in range(BLOCKS))
        self.squeeze = nn.Conv2d(CELL_WIDTH, SQUEEZED, 1)

    def forward(self, observation: dict[str, Tensor]) -> Tensor:
        desired, achieved = observation["desired_goal"], observation["achieved_goal"]
        left = desired[:, OFFSET] - achieved[:, OFFSET]
        across, down = (
            one_hot((left * SIGHT).round().long().clamp(-SIGHT, SIGHT) + SIGHT, _SIDE).float().unbind(1)
        )
        wanted = desired[:, : OFFSET.start], left, desired[:, OFFSET.stop : COUNT.stop]
        goal = self.goal(torch.cat([*wanted, across, down, achieved[:, COUNT]], 1)).relu()

        # As on 3 * screens - 2, which is centred, without a pass over every pixel.
        weight, bias = self.tiles.weight, cast(Tensor, self.tiles.bias)
        tiles = conv2d(observation["observation"], 3 * weight, bias - 2 * weight.sum((1, 2, 3)), TILE).relu_()
        cells = self.cells(torch.cat([tiles, self._matches(tiles, desired[:, NAME])], 1)) + self.places
        marked = pad(down[:, :, None] * across[:, None], (0, COLUMNS - _SIDE, 0, ROWS - _SIDE))
        cells = cells + self.marker * marked[:, None]
        for block, shift in zip(self.blocks, self.modulation(goal).chunk(BLOCKS, 1), strict=True):
            cells = cells + block((cells + shift[..., None, None]).relu())
        return torch.cat([self.squeeze(cells).flatten(1).relu(), cells.amax((2, 3)), goal], 1)

    def _matches(self, tiles: Tensor, name: Tensor) -> Tensor:
        """For each tile, how like the name the letters that begin there look."""
        letters = self.letters((name * LETTER_SCALE).round().long())
        alike = pad((letters @ self.glyphs(tiles).flatten(2)).unflatten(2, tiles.shape[2:]), (0, LETTERS))
        batch, _, rows, columns = alike.shape
        # A view in which each letter's plane starts one column further right.
        shifted = alike.as_strided(
            (batch, LETTERS, rows, columns - LETTERS), (alike.stride(0), alike.stride(1) + 1, columns, 1)
        )
        return shifted.mean(1, keepdim=True).relu()


class SkillNetwork(MultiInputActorCriticPolicy):
    """The skill policy for SB3: a feature extractor, then hidden layers for the actor and for the critic."""

    def __init__(self, *spaces_and_schedule: Any, **arguments: Any) -> None:
        usual = {
            "net_arch": {"pi": [HIDDEN, HIDDEN], "vf": [HIDDEN // 4]},
            "activation_fn": nn.ReLU,
            "ortho_init": False,
        }
        super().__init__(*spaces_and_schedule, **usual | arguments)

    @classmethod
    def untrained(
        cls, observation: ObservationKind = "pixels", extractor: str | None = None
    ) -> "SkillNetwork":
        """`extractor` is a user's `MODULE:CLASS`. Without one, `roles` gets SB3's own, which flattens."""
        found = load_class(extractor, "feature extractor") if extractor else ScreenGoalExtractor
        if not issubclass(found, BaseFeaturesExtractor):
            raise BadInput(f"The feature extractor {extractor} must derive from SB3's BaseFeaturesExtractor.")
        chosen = {"features_extractor_class": found} if extractor or observation == "pixels" else {}
        return cls(observation_space(observation), spaces.Discrete(len(ACTIONS)), lambda _: 0.0, **chosen)

    def logits(self, observations: dict[str, Tensor]) -> Tensor:
        features = self.extract_features(observations)
        assert isinstance(features, Tensor)
        return self.action_net(self.mlp_extractor.forward_actor(features))

    @torch.inference_mode()
    def logits_of(self, observation: Observation) -> Any:
        """The logits for one observation, as a NumPy array."""
        batch = {key: torch.from_numpy(part[None]).to(self.device) for key, part in observation.items()}
        return self.logits(batch)[0].cpu().numpy()

    def export(self) -> Weights:
        """The actor's weights, as a policy file holds them."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._actor().state_dict().items()}

    def adopt(self, weights: Weights) -> None:
        """Loads the actor's weights from those of a policy file. The critic stays as it is."""
        try:
            self._actor().load_state_dict({name: torch.tensor(tensor) for name, tensor in weights.items()})
        except RuntimeError as error:
            raise BadInput(f"The policy's weights are for another network: {str(error)[:300]}") from None

    def _actor(self) -> nn.Module:
        parts = {
            "features": self.features_extractor,
            "hidden": self.mlp_extractor.policy_net,
            "action": self.action_net,
        }
        return nn.ModuleDict(parts)

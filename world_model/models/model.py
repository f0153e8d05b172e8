"""The world model: the head says what happens, and the denoiser draws it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from ...envs.frames import HEIGHT, WHITE, WIDTH, Frames
from ..data.dataset import FrameContext
from ..data.kinds import OutcomeKind
from .denoiser import Conditioning, Denoiser
from .head import OutcomeHead
from .presets import NetworkShape

EULER_STEPS = 3
BATCH = 32  # larger ones overflow a processor's cache
_SAMPLED_KINDS = [OutcomeKind.READING, OutcomeKind.FIGHTING, OutcomeKind.CLOSED]
# Training shows encounters several times too often, and luck decides them more than the screen does.
_ENCOUNTERS, _ENCOUNTER_LOGIT_PENALTY = [OutcomeKind.STOPPED, OutcomeKind.BATTLE], 2.0


class Prediction(NamedTuple):
    """A batch of predicted next stills, and the head's `OutcomeKind` for each."""

    stills: Frames
    kinds: NDArray[np.int64]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class WorldModel(nn.Module):
    """The outcome head and the denoiser together. `predict` is one step of the model."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.shape, self.head, self.denoiser = shape, OutcomeHead(shape.head), Denoiser(shape)
        self.to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]

    @property
    def device(self) -> torch.device:
        return self.denoiser.place.device

    @property
    def size(self) -> int:
        """The number of parameters."""
        return sum(parameter.numel() for parameter in self.parameters())

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        """The array, on the model's device."""
        return torch.from_numpy(array).to(self.device)

    def pixels(self, stills: Frames) -> Tensor:
        """Stills as the networks take them, from -1 to 1."""
        return self.tensor(stills).float().mul_(2 / WHITE).sub_(1)

    def conditioning(self, context: FrameContext, buttons: NDArray[np.int64]) -> Conditioning:
        """The networks' input for pressing these buttons, with no noise on the context."""
        pressed = self.tensor(np.column_stack([context.buttons, buttons]))
        return Conditioning(
            self.pixels(context.stills), pressed, torch.zeros(len(buttons), device=self.device)
        )

    @torch.inference_mode()
    def predict(
        self,
        context: FrameContext,
        buttons: NDArray[np.int64],
        rng: Generator,
        euler_steps: int = EULER_STEPS,
        never: Sequence[OutcomeKind] = (),
    ) -> Prediction:
        """Samples what follows a press in each context. The head may not choose a kind in `never`."""
        stills, kinds = [], []
        for start in range(0, len(buttons), BATCH):
            part = slice(start, start + BATCH)
            conditioning = self.conditioning(
                FrameContext(context.stills[part], context.buttons[part]), buttons[part]
            )
            logits = self.head(conditioning).cpu().numpy()
            logits[:, _ENCOUNTERS] -= _ENCOUNTER_LOGIT_PENALTY
            logits[:, list(never)] = -np.inf
            kinds.append(kind := _choose(logits, rng))
            noise = self.tensor(rng.standard_normal((len(kind), HEIGHT, WIDTH), np.float32))
            drawn = self.denoiser.sample(noise, conditioning, self.tensor(kind), euler_steps)
            # Rounding to the game's own levels keeps faint errors from adding up.
            stills.append(((drawn + 1) * (WHITE / 2)).round().byte().cpu().numpy())
        return Prediction(np.concatenate(stills), np.concatenate(kinds))


def _choose(logits: NDArray[np.float32], rng: Generator) -> NDArray[np.int64]:
    """The likeliest kind. Whether a text or a battle ends is sampled, or it might never end."""
    likeliest = logits.argmax(1)
    drawn = (logits[:, _SAMPLED_KINDS] + rng.gumbel(size=(len(logits), len(_SAMPLED_KINDS)))).argmax(1)
    return np.where(np.isin(likeliest, _SAMPLED_KINDS), np.array(_SAMPLED_KINDS)[drawn], likeliest)

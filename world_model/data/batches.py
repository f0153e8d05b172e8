"""Training batches, and the losses on them. The random generator fixes a batch and all of its noise."""

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ...bridge.io.errors import BadInput
from ...envs.frames import HEIGHT, WIDTH
from ..models.denoiser import SIGMA_MAX, SIGMA_MIN, Conditioning
from ..models.model import WorldModel
from .dataset import ClipDataset, Rows

LOG_SIGMA_MEAN, LOG_SIGMA_DEVIATION = 1.0, 1.5
NOISY_SHARE = 0.4  # of contexts get noise, so that the model bears its own errors
MAX_CONTEXT_SIGMA = 0.15
ONE_STILL_SHARE = 0.15  # the share of contexts that are cut down to one still
NOISE_BANK_SIZE = 256


class BatchSampler:
    """Samples training transitions, augments their contexts, and computes the model's two losses."""

    def __init__(self, dataset: ClipDataset, model: WorldModel) -> None:
        self._dataset, self._model = dataset, model
        self._rows = dataset.transitions(held_out=False)
        if not len(self._rows):
            raise BadInput(f"{dataset.folder} has nothing to train on. Collect more worlds or steps.")
        # A kind's share goes with the root of its count, so that doors and text are not drowned in steps.
        kinds = dataset.kinds[self._rows]
        self._bounds = np.cumsum(np.bincount(kinds)[kinds] ** -0.5)
        # Fresh noise for every past still would take longer than the head itself, so keep a bank of it.
        self._noise_bank = model.tensor(
            np.random.default_rng(0).standard_normal((NOISE_BANK_SIZE, HEIGHT, WIDTH), np.float32)
        )

    def denoiser_loss(self, size: int, rng: Generator) -> Tensor:
        model, (rows, conditioning, kinds) = self._model, self._draw(size, rng)
        sigma = rng.lognormal(LOG_SIGMA_MEAN, LOG_SIGMA_DEVIATION, size).clip(SIGMA_MIN / 2, SIGMA_MAX)
        noise = model.tensor(rng.standard_normal((size, HEIGHT, WIDTH), np.float32))
        clean = model.pixels(self._dataset.stills(rows))
        return model.denoiser.loss(clean, model.tensor(sigma.astype(np.float32)), noise, conditioning, kinds)

    def head_loss(self, size: int, rng: Generator) -> Tensor:
        _, conditioning, kinds = self._draw(size, rng)
        return functional.cross_entropy(self._model.head(conditioning), kinds)

    def _draw(self, size: int, rng: Generator) -> tuple[Rows, Conditioning, Tensor]:
        dataset, model = self._dataset, self._model
        rows = self._rows[self._bounds.searchsorted(rng.random(size) * self._bounds[-1])]
        conditioning = model.conditioning(
            dataset.context(rows).last_only(rng.random(size) < ONE_STILL_SHARE), dataset.buttons[rows]
        )
        context_sigma = model.tensor(
            (rng.uniform(0, MAX_CONTEXT_SIGMA, size) * (rng.random(size) < NOISY_SHARE)).astype(np.float32)
        )
        noise = self._noise_bank[
            model.tensor(rng.integers(NOISE_BANK_SIZE, size=conditioning.stills.shape[:2]))
        ]
        conditioning.stills.addcmul_(noise, context_sigma[:, None, None, None])
        return rows, conditioning._replace(context_sigma=context_sigma), model.tensor(dataset.kinds[rows])

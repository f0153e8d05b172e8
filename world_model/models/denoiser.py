"""The denoiser, with the preconditioning, loss and sampler of Karras et al. (2022). Pixels are -1 to 1."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...envs.frames import CELL, HEIGHT, WIDTH
from ..data.dataset import CONTEXT
from ..data.kinds import Button, OutcomeKind
from .presets import NetworkShape
from .unet import AdaptiveNorm, UNet

SIGMA_DATA = 0.5
# At the usual 5, a whole still shows through the noise well enough to give away which way it scrolled.
SIGMA_MAX, SIGMA_MIN, RHO = 20.0, 0.3, 7
FREQUENCIES = 8
SOURCES = CONTEXT + 1  # stills that can be copied from: the past ones, and the last one scrolled


class Conditioning(NamedTuple):
    """A batch of what the head and the denoiser are conditioned on."""

    stills: Tensor  # [batch, CONTEXT, HEIGHT, WIDTH]
    buttons: Tensor  # [batch, CONTEXT + 1]: those that led to the stills, then the one pressed now
    context_sigma: Tensor  # [batch]: the deviation of the noise on the stills


class ButtonEmbedding(nn.Embedding):
    """Embeds a sequence of buttons as a sum, with a table for each place in the sequence."""

    def __init__(self, width: int) -> None:
        super().__init__((CONTEXT + 1) * len(Button), width)
        nn.init.normal_(self.weight, std=0.3)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input + len(Button) * torch.arange(CONTEXT + 1, device=input.device)).sum(1)


class Denoiser(nn.Module):
    """The diffusion model of the next still.

    For each pixel, its U-Net mixes EDM's estimate, its own drawing, and copies from the past stills. A narrow
    network could not carry a whole screen in its channels, and this way it draws only what is new.
    """

    scrolls: Tensor

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.fold, width, pixels = shape.fold, shape.widths[0], shape.fold**2
        self.buttons, self.kind = (
            ButtonEmbedding(shape.condition),
            nn.Embedding(len(OutcomeKind), shape.condition),
        )
        self.noise = nn.Linear(2 * FREQUENCIES + 1, shape.condition)
        self.blend = nn.Sequential(nn.SiLU(), nn.Linear(shape.condition, shape.condition), nn.SiLU())
        self.stem = nn.Linear((SOURCES + 1) * pixels, width)
        self.place = nn.Parameter(0.2 * torch.randn(HEIGHT // self.fold, WIDTH // self.fold, width))
        self.unet, self.norm = UNet(shape), AdaptiveNorm(width, shape.condition)
        self.out = nn.Linear(width, (SOURCES + 3) * pixels)
        nn.init.zeros_(self.out.weight)
        self.register_buffer("scrolls", _scrolls(), persistent=False)

    def forward(self, noisy: Tensor, sigma: Tensor, conditioning: Conditioning, kind: Tensor) -> Tensor:
        """The clean still, estimated from one with noise of deviation `sigma`."""
        spread = (sigma**2 + SIGMA_DATA**2)[:, None, None, None]
        c_in, c_skip = spread.rsqrt(), SIGMA_DATA**2 / spread
        c_out = sigma[:, None, None, None] * SIGMA_DATA * c_in
        angles = sigma.log()[:, None] / 4 * torch.arange(1, FREQUENCIES + 1, device=sigma.device)
        levels = torch.cat([angles.sin(), angles.cos(), 10 * conditioning.context_sigma[:, None]], 1)
        condition = self.blend(self.buttons(conditioning.buttons) + self.kind(kind) + self.noise(levels))

        scroll = self.scrolls[(kind == OutcomeKind.HOP).long(), conditioning.buttons[:, -1]]
        scrolled = conditioning.stills[:, -1].flatten(1).gather(1, scroll).view(-1, 1, HEIGHT, WIDTH)
        folded = self._folded(torch.cat([noisy[:, None], conditioning.stills, scrolled], 1))
        noisy, sources = folded[..., 0, :], folded[..., 1:, :]
        cells = self.stem(torch.cat([c_in * noisy, sources.flatten(3)], 3)) + self.place
        cells = self.norm(self.unet(cells.permute(0, 3, 1, 2), condition), condition)
        out = self.out(functional.silu(cells).permute(0, 2, 3, 1)).float().unflatten(3, (SOURCES + 3, -1))

        drawn, shares = out.split([1, SOURCES + 2], 3)
        estimate = c_skip * noisy + c_out * drawn.squeeze(3)
        choices = torch.cat([estimate[..., None, :], SIGMA_DATA * drawn, sources], 3)
        return self._unfolded((shares.softmax(3) * choices).sum(3))

    def loss(
        self, clean: Tensor, sigma: Tensor, noise: Tensor, conditioning: Conditioning, kind: Tensor
    ) -> Tensor:
        """EDM's weighted denoising loss."""
        error = self(clean + sigma[:, None, None] * noise, sigma, conditioning, kind) - clean
        return (error.square().mean((1, 2)) * (sigma**-2 + SIGMA_DATA**-2)).mean()

    def sample(self, noise: Tensor, conditioning: Conditioning, kind: Tensor, steps: int) -> Tensor:
        """Samples the next stills from unit noise, in this many Euler steps."""
        sigmas = (torch.linspace(SIGMA_MAX ** (1 / RHO), SIGMA_MIN ** (1 / RHO), steps) ** RHO).tolist()
        still = SIGMA_MAX * noise
        for sigma, lower in zip(sigmas, [*sigmas[1:], 0.0], strict=True):
            clean = self(still, still.new_full((len(still),), sigma), conditioning, kind).clamp(-1, 1)
            still = clean + (still - clean) * (lower / sigma)
        return still

    def _folded(self, stills: Tensor) -> Tensor:
        """Space to depth, as [batch, rows, columns, stills, pixels]. Channels last suits convolutions."""
        cut = stills.unflatten(3, (-1, self.fold)).unflatten(2, (-1, self.fold))
        return cut.permute(0, 2, 4, 1, 3, 5).flatten(4)

    def _unfolded(self, cells: Tensor) -> Tensor:
        return cells.unflatten(3, (self.fold, self.fold)).transpose(2, 3).reshape(-1, HEIGHT, WIDTH)


def _scrolls() -> Tensor:
    """Each pixel's source after a scroll, as [cells - 1, button, pixel]. The edge cell is repeated."""

    def along(size: int, cells: int) -> Tensor:
        pixels = torch.arange(size)
        return (pixels // CELL + cells).clamp(0, size // CELL - 1) * CELL + pixels % CELL

    def table(button: Button, cells: int) -> Tensor:
        dx, dy = (0, 0) if button.direction is None else button.direction.offset
        return (along(HEIGHT, dy * cells)[:, None] * WIDTH + along(WIDTH, dx * cells)).flatten()

    return torch.stack([torch.stack([table(button, cells) for button in Button]) for cells in (1, 2)])

"""A U-Net that is conditioned on one vector, through adaptive group normalisation.

Here and in the other networks, a layer's attribute name is its key in stored model files.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .presets import NetworkShape

GROUPS, ATTENTION_HEADS = 8, 4


class AdaptiveNorm(nn.Module):
    """Group normalisation whose scale and shift come from the conditioning vector."""

    def __init__(self, width: int, condition: int) -> None:
        super().__init__()
        self.steer = nn.Linear(condition, 2 * width)

    def forward(self, cells: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.steer(condition)[:, :, None, None].chunk(2, 1)
        return torch.addcmul(shift, functional.group_norm(cells, GROUPS), 1 + scale)


class ResBlock(nn.Module):
    """A residual block of two convolutions."""

    def __init__(self, width: int, shape: NetworkShape) -> None:
        super().__init__()
        self.norm = AdaptiveNorm(width, shape.condition)
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, shape.second_kernel, padding=shape.second_kernel // 2)
        nn.init.zeros_(self.second.weight)

    def forward(self, cells: Tensor, condition: Tensor) -> Tensor:
        return cells + self.second(functional.silu(self.first(self.norm(cells, condition))))


class SelfAttention(nn.Module):
    """Residual self-attention over all cells."""

    def __init__(self, width: int, shape: NetworkShape) -> None:
        super().__init__()
        self.norm = AdaptiveNorm(width, shape.condition)
        self.attend = nn.MultiheadAttention(width, ATTENTION_HEADS, batch_first=True)
        nn.init.zeros_(self.attend.out_proj.weight)

    def forward(self, cells: Tensor, condition: Tensor) -> Tensor:
        tokens = self.norm(cells, condition).flatten(2).mT
        return cells + self.attend(tokens, tokens, tokens, need_weights=False)[0].mT.reshape(cells.shape)


class UNet(nn.Module):
    """The denoiser's backbone. It keeps the shape [batch, widths[0], rows, columns]."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        *outer, inner = shape.widths

        def blocks(width: int) -> list[nn.Module]:
            return [ResBlock(width, shape) for _ in range(shape.blocks)]

        steps = list(pairwise(shape.widths))
        self.down = nn.ModuleList(nn.ModuleList(blocks(width)) for width in outer)
        self.halve = nn.ModuleList(nn.Conv2d(fine, coarse, 3, 2, 1) for fine, coarse in steps)
        self.middle = nn.ModuleList([SelfAttention(inner, shape), *blocks(inner)])
        self.widen = nn.ModuleList(nn.Conv2d(coarse, 4 * fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(nn.ModuleList(blocks(width)) for width in outer)

    def forward(self, cells: Tensor, condition: Tensor) -> Tensor:
        skips = []
        for blocks, halve in zip(self.down, self.halve, strict=True):
            skips.append(cells := _through(blocks, cells, condition))
            cells = halve(cells)
        cells = _through(self.middle, cells, condition)
        for blocks, widen in zip(reversed(self.up), reversed(self.widen), strict=True):
            skip = skips.pop()
            doubled = functional.pixel_shuffle(widen(cells), 2)[..., : skip.shape[2], : skip.shape[3]]
            cells = _through(blocks, skip + doubled, condition)
        return cells


def _through(blocks: nn.Module, cells: Tensor, condition: Tensor) -> Tensor:
    for block in blocks.children():
        cells = block(cells, condition)
    return cells

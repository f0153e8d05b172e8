"""Muon (Jordan et al., 2024). PyTorch's own takes no convolutions, and its bfloat16 is slow on a CPU."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
ROUNDS, POLYNOMIAL = 4, (3.4445, -4.7750, 2.0315)  # of the Newton-Schulz iteration
ADAM_LIKE = 0.2  # the root mean square of an update, so that AdamW's learning rate suits


class Muon(torch.optim.Optimizer):
    """SGD with Nesterov momentum, in which each layer's update is made nearly orthogonal."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        for group in self.param_groups:
            for weight in group["params"]:
                if not (state := self.state[weight]):
                    state["momentum"] = torch.zeros_like(weight)
                ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                last = ahead.movedim(1, -1)  # channels last, so that no copy is made
                update = _orthogonal(matrix := last.flatten(1)).reshape(last.shape).movedim(-1, 1)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=group["lr"] * ADAM_LIKE * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix, (first, third, fifth) = matrix / (matrix.norm() + 1e-12), POLYNOMIAL
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix

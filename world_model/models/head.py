"""The outcome head, which predicts what a press will do. Reward and an episode's end follow from that."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...envs.frames import HEIGHT, WIDTH
from ..data.dataset import CONTEXT
from ..data.kinds import OutcomeKind
from .denoiser import ButtonEmbedding, Conditioning

CROP, STRIDE = 48, 4  # pixels; the camera keeps the player near the middle
SIDE = CROP // STRIDE - 1
GLIMPSES = 4


class OutcomeHead(nn.Module):
    """A classifier of a press's `OutcomeKind`, with spatial attention.

    A summary of the scene and the buttons picks where to attend, so what it learns of a wall on the left
    holds for a wall on the right.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = 4 * width
        self.now = nn.Conv2d(1, width, 2 * STRIDE, STRIDE)
        self.refine = nn.Sequential(nn.GELU(), nn.Conv2d(width, width, 1), nn.GELU())
        self.near = nn.Sequential(
            nn.Conv2d(width, width // 2, 3, 2),
            nn.GELU(),
            nn.Flatten(),
            nn.Linear(width // 2 * (SIDE // 2) ** 2, hidden),
        )
        self.past = nn.Sequential(nn.Flatten(), nn.Linear((CONTEXT - 1) * (CROP // STRIDE) ** 2, hidden))
        self.far = nn.Sequential(nn.Flatten(), nn.Linear(HEIGHT * WIDTH // STRIDE**2, hidden))
        self.buttons, self.norm = ButtonEmbedding(hidden), nn.LayerNorm(hidden)
        self.gaze, self.habit = nn.Linear(hidden, GLIMPSES * SIDE**2), ButtonEmbedding(GLIMPSES * SIDE**2)
        self.seen = nn.Sequential(nn.LayerNorm(GLIMPSES * width), nn.Linear(GLIMPSES * width, hidden))
        self.decide = nn.Sequential(
            nn.GELU(), nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, len(OutcomeKind))
        )

    def forward(self, conditioning: Conditioning) -> Tensor:
        """Logits, by `OutcomeKind`."""
        top, left = (HEIGHT - CROP) // 2, (WIDTH - CROP) // 2
        crop = conditioning.stills[..., top : top + CROP, left : left + CROP]
        cells = self.refine(self.now(crop[:, -1:]))
        coarse = self.past(functional.avg_pool2d(crop[:, :-1], STRIDE))
        coarse = coarse + self.far(functional.avg_pool2d(conditioning.stills[:, -1:], STRIDE))
        scene = self.norm(self.near(cells) + 0.3 * coarse + self.buttons(conditioning.buttons))
        gaze = self.gaze(functional.gelu(scene)) + 3 * self.habit(conditioning.buttons)
        glimpses = torch.bmm(gaze.unflatten(1, (GLIMPSES, -1)).softmax(2), cells.flatten(2).mT)
        return self.decide(scene + self.seen(glimpses.flatten(1)))

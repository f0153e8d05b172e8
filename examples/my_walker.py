"""A walker with its own torch network: PYTHONPATH=examples tallgrass play --executor my_walker:TinyWalker"""

import torch
from tallgrass.bridge.controls import Direction
from tallgrass.envs.navigation.grid_rules import possible_moves
from tallgrass.envs.navigation.view import View


class TinyWalker:
    """An MLP from the waypoint's offset to a score for each direction. A* takes over where it is lost."""

    def __init__(self, seed: int) -> None:
        torch.set_num_threads(1)  # more only slow a small network down
        torch.manual_seed(seed)  # so that a resumed run gets the same network
        self.network = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.ReLU(), torch.nn.Linear(16, 4))
        # You would load your weights here. This one learns, in a moment, to head for the waypoint.
        offsets = torch.randn(256, 2) * 4
        targets = (offsets @ torch.tensor([move.offset for move in Direction]).float().T).argmax(dim=1)
        optimiser = torch.optim.Adam(self.network.parameters(), lr=0.05)
        for _ in range(50):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(self.network(offsets), targets).backward()
            optimiser.step()

    @torch.no_grad()
    def choose(self, view: View) -> Direction | None:
        scores = self.network(torch.tensor(view.waypoint).float() - torch.tensor(view.player)).tolist()
        return max(possible_moves(view), key=lambda move: scores[move], default=None)

"""The factory behind WorldModel-v0. It stands apart from the others, which need no torch."""

from contextlib import closing
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...envs.start_state_cache import Split, in_split
from ...world_model.models.model import EULER_STEPS
from ...world_model.models.weights import load_model, require_game
from ...world_model.walks import WorldModelEnv
from ..environments import load_world
from ..start_states import start_states
from .emulator_dynamics import WalkEmulator


def make_world_model(
    cartridge: str | Path | None = None,
    world: int = 0,
    model: str | Path | None = None,
    split: Split = "all",
    until: str = "champion",
    euler_steps: int = EULER_STEPS,
    render_mode: str | None = None,
) -> WorldModelEnv:
    """Makes WorldModel-v0. docs/world-model.md explains the arguments."""
    if euler_steps not in range(1, EULER_STEPS + 1):
        raise BadInput(f"euler_steps cannot be {euler_steps!r}. Give 1 to {EULER_STEPS}.")
    loaded = load_world(cartridge, world, split)
    network, card = load_model(Path(model).expanduser() if model else None)
    require_game(card, loaded.adapter.name)
    walks = WalkEmulator(loaded)
    with closing(walks.session.emulator):
        tasks = walks.tasks(
            world, [state for state in start_states(loaded, until) if in_split(state.area, split)]
        )
    if not tasks:
        raise BadInput("No start state has a goal near it. Give another split or until.")
    return WorldModelEnv(network, tasks, euler_steps, render_mode)


vars(make_world_model)["metadata"] = WorldModelEnv.metadata

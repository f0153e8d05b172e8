"""Start states for the environments: taken from one playthrough on first use, and cached."""

import os
import sys
from collections import defaultdict, deque
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from ..bridge.io.errors import BadInput
from ..bridge.io.files import replace_file
from ..bridge.snapshot import Mode
from ..envs.emulator.machine import Emulator
from ..envs.start_state_cache import StartState, encode_harvest, read_harvest
from ..games.cartridge import Cartridge
from .agent import assemble_agent
from .settings import Settings

STEPS_APART = 25
MOST_IN_AREA = 4  # the latest are kept, when the area's scenes are over
MOST_FRAMES = 1_500_000


def cache_folder() -> Path:
    return Path(os.environ.get("TALLGRASS_CACHE") or "~/.tallgrass/states").expanduser()


def require_milestone(cartridge: Cartridge, until: str) -> None:
    if until not in cartridge.adapter.milestones:
        goals = ", ".join(cartridge.adapter.milestones)
        raise BadInput(f"{cartridge.adapter.name} has no milestone {until!r}. It has {goals}.")


def start_states(cartridge: Cartridge, until: str = "champion") -> list[StartState]:
    """From a playthrough up to that milestone. The first is where the game begins."""
    require_milestone(cartridge, until)
    path = cache_folder() / f"{cartridge.sha1}-{until}.zip"
    if states := read_harvest(path):
        return states
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # workers that start together harvest once
            if not (states := read_harvest(path)):
                print(f"Playing {cartridge.adapter.name} once, for start states: {path}", file=sys.stderr)
                states = _harvest(cartridge, until)
                replace_file(path, encode_harvest(states))
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Set TALLGRASS_CACHE to a folder.") from None
    return states


def _harvest(cartridge: Cartridge, until: str) -> list[StartState]:
    """Goes past the milestone until it has stood, with a party, where wild creatures live."""
    settings = Settings(planner="walkthrough", executor="astar", clock="pause")
    opening: list[StartState] = []
    kept: dict[str, deque[StartState]] = defaultdict(lambda: deque(maxlen=MOST_IN_AREA))
    with closing(Emulator(cartridge.image)) as emulator:
        agent = assemble_agent(settings, cartridge, emulator, lambda _: None, lambda: False)
        game, tree, planner_runner = agent.game, agent.tree, agent.planner_runner
        due, has_been_out = 0, False
        with closing(planner_runner):
            while emulator.frame < MOST_FRAMES and not planner_runner.stuck:
                planner_runner.step(tree, emulator.frame)
                before, steps_before = game.snapshot(), sum(tree.steps.values())
                for press in tree.tick():
                    emulator.run(press)
                now, steps = game.snapshot(), sum(tree.steps.values())
                if until in now.milestones and has_been_out:
                    break
                if now.mode is not Mode.FREE or now.steps_left is not None:
                    continue
                area = now.position.area
                if not opening:
                    opening.append(StartState.pack(area, emulator.save_state()))
                # Only after plain walking: a game can seem free for a moment in a scene.
                elif steps >= due and before.position.area == area and steps > steps_before:
                    kept[area].append(StartState.pack(area, emulator.save_state()))
                    due = steps + STEPS_APART
                    has_been_out |= bool(now.party and game.atlas.areas[area].encounter_rate)
    return [*opening, *(state for states in kept.values() for state in states)]

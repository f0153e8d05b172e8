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
from ..envs.session import EmulatorSession
from ..envs.start_state_cache import StartState, encode_start_states, read_start_states
from ..games.cartridge import Cartridge
from .agent import Agent, assemble_agent
from .replay.starts import read_start
from .run.loop import AgentController, main_loop
from .run.records import RunOutcome
from .settings import Settings

STEPS_APART = 25
MOST_IN_AREA = 4  # the latest are kept, when the area's scenes are over
MOST_FRAMES = 1_500_000
MOST_OPENINGS = 3


def cache_folder() -> Path:
    return Path(os.environ.get("TALLGRASS_CACHE") or "~/.tallgrass/states").expanduser()


def require_milestone(cartridge: Cartridge, until: str) -> None:
    """Raises BadInput if the game has no such milestone."""
    if until not in cartridge.adapter.milestones:
        goals = ", ".join(cartridge.adapter.milestones)
        raise BadInput(f"{cartridge.adapter.name} has no milestone {until!r}. It has {goals}.")


def start_states(cartridge: Cartridge, until: str = "champion") -> list[StartState]:
    """Emulator states from a playthrough up to that milestone. The first is where the game begins."""
    require_milestone(cartridge, until)
    path = cache_folder() / f"{cartridge.sha1}-{until}.zip"
    if states := read_start_states(path):
        return states
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # workers that start together play only once
            if not (states := read_start_states(path)):
                print(f"Playing {cartridge.adapter.name} once, for start states: {path}", file=sys.stderr)
                states = _collect(cartridge, until)
                replace_file(path, encode_start_states(states))
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Set TALLGRASS_CACHE to a folder.") from None
    return states


def own_start_state(path: str | Path, cartridge: Cartridge, on_the_map: bool = False) -> StartState:
    """A user's state, battery save, `RUN` or `RUN@MILESTONE`. A save is continued from the title screen.

    For `on_the_map`, text is read and menus are closed until the player is free.
    """
    path = Path(path).expanduser()
    state = read_start(path, cartridge)
    with closing((session := EmulatorSession(cartridge)).emulator):
        session.load(StartState.pack("", state))
        for _ in range(MOST_OPENINGS):
            if session.game.mode() is Mode.TITLE:
                session.perform(session.game.begin())
        if on_the_map:
            session.advance_until((Mode.FREE, Mode.COMMAND, Mode.REPLACE, Mode.TITLE).__contains__)
        now = session.game.snapshot()
        if now.mode is Mode.TITLE or (on_the_map and now.mode is not Mode.FREE):
            where = "in a battle" if now.battle else "in a scene that does not end"
            raise BadInput(f"{path} is {where}. This environment starts on the map: give a state from there.")
        return StartState.pack(now.position.area, session.emulator.save_state())


def _collect(cartridge: Cartridge, until: str) -> list[StartState]:
    settings = Settings(planner="walkthrough", executor="astar", battle="rules", clock="pause")
    with closing(Emulator(cartridge.image)) as emulator:
        agent = assemble_agent(settings, cartridge, emulator, lambda _: None, lambda: False)
        collector = _StateCollector(agent, emulator, until)
        with closing(agent.planner_runner):
            main_loop(
                AgentController(agent),
                emulator,
                MOST_FRAMES,
                after_plan=collector.note_position,
                after_round=collector.keep_state,
            )
    return collector.states


class _StateCollector:
    """Hooks for the main loop that save states along the way.

    They go on past the milestone until the player has stood, with a party, where wild creatures live.
    """

    def __init__(self, agent: Agent, emulator: Emulator, until: str) -> None:
        self._game, self._tree, self._emulator, self._until = agent.game, agent.tree, emulator, until
        self._opening: list[StartState] = []
        self._by_area: dict[str, deque[StartState]] = defaultdict(lambda: deque(maxlen=MOST_IN_AREA))
        self._area_before, self._steps_before = "", 0
        self._due = 0  # in steps
        self._has_been_in_the_wild = False

    @property
    def states(self) -> list[StartState]:
        return [*self._opening, *(state for states in self._by_area.values() for state in states)]

    def note_position(self) -> None:
        self._area_before = self._game.snapshot().position.area
        self._steps_before = sum(self._tree.steps.values())

    def keep_state(self) -> RunOutcome | None:
        now, steps = self._game.snapshot(), sum(self._tree.steps.values())
        if self._until in now.milestones and self._has_been_in_the_wild:
            return "reached"
        if now.mode is not Mode.FREE or now.steps_left is not None:
            return None
        area = now.position.area
        if not self._opening:
            self._opening.append(StartState.pack(area, self._emulator.save_state()))
        # Only after plain walking: a game can seem free for a moment in a scene.
        elif steps >= self._due and self._area_before == area and steps > self._steps_before:
            self._by_area[area].append(StartState.pack(area, self._emulator.save_state()))
            self._due = steps + STEPS_APART
            self._has_been_in_the_wild |= bool(now.party and self._game.atlas.areas[area].encounter_rate)
        return None

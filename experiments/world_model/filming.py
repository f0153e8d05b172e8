"""Recording clips from a playthrough by the agent, one press at a time."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

from ...bridge.controls import Direction, Routine
from ...bridge.game import Machine
from ...bridge.snapshot import Mode
from ...envs.emulator.machine import Emulator
from ...envs.frames import settle
from ...envs.start_state_cache import StartState
from ...games.adapters import ResumableGame
from ...games.cartridge import Cartridge
from ...world_model.data.kinds import Button, OutcomeKind
from ...world_model.data.stepping import LabelledStill, StillLabeller
from ..agent import assemble_agent
from ..run.loop import AgentController, main_loop
from ..settings import Settings
from ..start_states import MOST_FRAMES

STEPS_APART = 12  # on new ground, between start states
MAX_STARTS_IN_AREA = 6
MAX_VISITS = 3  # to a cell; a player who paces in the grass shows nothing new


class FilmedGame:
    """A `Game` wrapper that records steps and pages of text as clips. Any other action ends the clip."""

    def __init__(self, game: ResumableGame, emulator: Emulator) -> None:
        self._game, self._emulator, self._labeller = game, emulator, StillLabeller(game, emulator)
        self._filmed_to = -1
        self._visits, self._kept = Counter[object](), Counter[str]()
        self._due = 0
        self.observations: list[LabelledStill] = []
        self.starts: list[StartState] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def step(self, direction: Direction) -> Routine[None]:
        here = self._game.snapshot().position
        self._visits[here] += 1
        routine = self._game.step(direction)
        return routine if self._visits[here] > MAX_VISITS else self._filmed(routine)

    def advance(self) -> Routine[None]:
        reading = self._game.mode() is Mode.TEXT and not self._game.in_battle()
        return self._filmed(self._game.advance()) if reading else self._game.advance()

    def _filmed(self, routine: Routine[None]) -> Routine[None]:
        if self._emulator.frame != self._filmed_to:
            yield from settle(self._game)
            self.observations.append(self._labeller.begin())
        pressed = set[str]()
        for press in routine:
            pressed |= press.buttons
            yield press
        yield from settle(self._game)
        if len(pressed) == 1:
            self.observations.append(observation := self._labeller.after(Button[pressed.pop().upper()]))
            self._filmed_to = self._emulator.frame
            self._keep_start(observation)

    def _keep_start(self, observation: LabelledStill) -> None:
        area = observation.position.area
        if (
            observation.kind > OutcomeKind.RIGHT
            or self._visits[observation.position]
            or self._kept[area] == MAX_STARTS_IN_AREA
        ):
            return
        self._due -= 1
        if (self._due <= 0 or not self._kept[area]) and self._game.snapshot().steps_left is None:
            self.starts.append(StartState.pack(area, self._emulator.save_state()))
            self._kept[area] += 1
            self._due = STEPS_APART


def film_playthrough(
    cartridge: Cartridge, until: str, seed: int
) -> tuple[list[LabelledStill], list[StartState]]:
    """Records the `walkthrough` planner up to a milestone. Returns the clips, and states on the way."""
    settings = Settings(planner="walkthrough", executor="astar", battle="rules", clock="pause", seed=seed)
    with closing(Emulator(cartridge.image)) as emulator:
        filmed = FilmedGame(cartridge.adapter.make_game(cartridge.image, emulator, seed), emulator)

        def make_game(image: bytes, machine: Machine, seed: int) -> ResumableGame:
            return cast(ResumableGame, filmed)

        staged = replace(cartridge, adapter=replace(cartridge.adapter, make_game=make_game))
        agent = assemble_agent(settings, staged, emulator, lambda _: None, lambda: False)
        with closing(agent.planner_runner):
            main_loop(
                AgentController(agent),
                emulator,
                MOST_FRAMES,
                run=lambda press: emulator.run(press, render=True),
                after_round=lambda: "reached" if until in agent.game.snapshot().milestones else None,
            )
    return filmed.observations, filmed.starts

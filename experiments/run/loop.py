"""The main loop. Each round lets a controller plan, and then runs its button presses on the emulator.

Runs, the flat baselines and the collectors of training data all play through `main_loop`. They differ in the
controller and in the hooks.
"""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias

from ...bridge.controls import Press
from ...envs.emulator.machine import Emulator
from ..agent import Agent
from .records import RunOutcome

MAX_EMPTY_ROUNDS = 1000  # in a row, without a frame

Hook: TypeAlias = Callable[[], RunOutcome | None]  # an outcome ends the loop


class Controller(Protocol):
    """Whatever chooses the buttons: the layered agent, a flat baseline, or an operator."""

    @property
    def stuck(self) -> str | None:
        """Why it cannot go on, or None if it can."""
        ...

    def plan(self, frame: int) -> None:
        """The part of a round in which no frame runs."""
        ...

    def presses(self) -> Iterable[Press]:
        """This round's presses. Each is run before the next is asked for."""
        ...


class AgentController:
    """The layered agent as a `Controller`: a round steps the planner and ticks the behaviour tree."""

    def __init__(self, agent: Agent) -> None:
        self._planner_runner, self._tree = agent.planner_runner, agent.tree

    @property
    def stuck(self) -> str | None:
        return self._planner_runner.stuck or self._tree.stuck

    def plan(self, frame: int) -> None:
        self._planner_runner.step(self._tree, frame)

    def presses(self) -> Iterable[Press]:
        planner_runner = self._planner_runner
        return () if planner_runner.awaits_client or planner_runner.finished else self._tree.tick()


def main_loop(
    controller: Controller,
    emulator: Emulator,
    max_frames: int,
    *,
    run: Callable[[Press], None] | None = None,
    before_round: Hook | None = None,
    after_plan: Hook | None = None,
    after_round: Hook | None = None,
) -> RunOutcome:
    """Plays until a hook gives an outcome, the controller is stuck, or the emulator is at `max_frames`.

    `run` stands in for `emulator.run`, to pace or render. The budget is exact: a press that would pass it is
    cut short, and that round gets no `after_round`.
    """
    run, empty_rounds = run or emulator.run, 0
    while True:
        if before_round and (outcome := before_round()):
            return outcome
        if (frame := emulator.frame) >= max_frames:
            return "budget"

        controller.plan(frame)
        if controller.stuck:
            return "stuck"
        if after_plan and (outcome := after_plan()):
            return outcome

        for press in controller.presses():
            if emulator.frame + press.frames > max_frames:
                run(press._replace(frames=max_frames - emulator.frame))
                return "budget"
            run(press)

        empty_rounds = empty_rounds + 1 if emulator.frame == frame else 0
        if empty_rounds > MAX_EMPTY_ROUNDS:
            raise RuntimeError(f"{MAX_EMPTY_ROUNDS} rounds went by without running a frame")
        if after_round and (outcome := after_round()):
            return outcome

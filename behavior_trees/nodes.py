"""The kinds of node that the tree is built from.

The tree is played in *rounds*. A round starts at the root with no memory, so dialogue and battles pre-empt
a subgoal. Within a round the composites have memory: a leaf is RUNNING while its skill's routine presses, and
the next tick takes its SUCCESS or FAILURE on through the sequences and selectors above it.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Composite, Selector, Sequence
from py_trees.decorators import Decorator

from ..bridge.io.errors import BadInput
from .blackboard import Blackboard, SkillRun
from .skills.base import Skill, Wait

Test: TypeAlias = Callable[[Blackboard], object]  # its truth value counts


# py-trees formats a debug line in every tick and stop, which takes longer than most of this tree's tests.
# The classes below do what its own do, without those lines.


class _WithMemory(Composite):
    """Ticks its children in turn, from the one that was RUNNING, until one does not end in `passing`."""

    passing: Status

    def tick(self) -> Iterator[Behaviour]:
        children, status = self.children, self.passing
        if self.status is Status.RUNNING and self.current_child is not None:
            children = children[children.index(self.current_child) :]
        elif self.status is not Status.INVALID:
            self.stop(Status.INVALID)
        for child in children:
            self.current_child = child
            yield from child.tick()
            if (status := child.status) is not self.passing:
                break
        self.status = status
        yield self

    def stop(self, new_status: Status = Status.INVALID) -> None:
        if new_status is Status.INVALID:
            self.current_child = None
            for child in self.children:
                if child.status is not new_status:
                    child.stop(new_status)
        self.status = new_status


class _Sequence(_WithMemory, Sequence):
    passing = Status.SUCCESS


class _Selector(_WithMemory, Selector):
    passing = Status.FAILURE


class _Leaf(Behaviour):
    def tick(self) -> Iterator[Behaviour]:
        if self.status is not Status.RUNNING:
            self.initialise()
        if (status := self.update()) is not Status.RUNNING:
            self.terminate(status)
        self.status = status
        yield self

    def stop(self, new_status: Status) -> None:
        self.terminate(new_status)
        self.status = new_status


def sequence(name: str, *children: Behaviour) -> Sequence:
    """Each child in turn, for as long as they succeed."""
    return _Sequence(name, True, list(children))


def selector(name: str, *children: Behaviour) -> Selector:
    """Each child in turn, until one does not fail."""
    return _Selector(name, True, list(children))


class Condition(_Leaf):
    """A leaf that succeeds if its test holds."""

    def __init__(self, blackboard: Blackboard, name: str, test: Test) -> None:
        super().__init__(name)
        self._blackboard, self._test = blackboard, test

    def update(self) -> Status:
        return Status.SUCCESS if self._test(self._blackboard) else Status.FAILURE


class Action(_Leaf):
    """A leaf that works on the blackboard and presses nothing. It fails if it calls `Blackboard.fail`."""

    def __init__(self, blackboard: Blackboard, name: str, act: Callable[[Blackboard], None]) -> None:
        super().__init__(name)
        self._blackboard, self._act = blackboard, act

    def update(self) -> Status:
        self._act(self._blackboard)
        return Status.FAILURE if self._blackboard.round.failure else Status.SUCCESS


class SkillNode(_Leaf):
    """A leaf that presses buttons. `goal` gives its skill, or None to fail at once.

    It is RUNNING while the skill's routine plays. Then it succeeds if the skill's test holds.
    """

    def __init__(self, blackboard: Blackboard, name: str, goal: Callable[[Blackboard], Skill | None]) -> None:
        super().__init__(name)
        self._blackboard, self._goal = blackboard, goal
        self._run: SkillRun | None = None

    def initialise(self) -> None:
        blackboard = self._blackboard
        skill = self._goal(blackboard)
        if skill and not isinstance(skill, Skill):
            raise BadInput(f"The goal of {self.name!r} must return a Skill or None, and gave {skill!r:.80}.")
        self._run = skill and SkillRun(skill, blackboard.now)
        if self._run:
            blackboard.round.runs.append(self._run)

    def update(self) -> Status:
        run = self._run
        if run is None or run.refused:
            return Status.FAILURE
        if not run.is_over:
            return Status.RUNNING
        if run.skill.achieved(run.before, self._blackboard.now):
            return Status.SUCCESS
        return Status.RUNNING if run.skill.spans_rounds else Status.FAILURE


def wait(blackboard: Blackboard, frames: int) -> SkillNode:
    skill = Wait(frames)
    return SkillNode(blackboard, f"wait {frames} frame{'s' * (frames != 1)}", lambda _: skill)


class Guard(Decorator):
    """A decorator that decides, as a round reaches it, whether its child runs at all."""

    def __init__(self, blackboard: Blackboard, name: str, child: Behaviour) -> None:
        super().__init__(name, child)
        self.blackboard = blackboard

    def status_instead(self) -> Status | None:
        """The status to return without running the child, or None to run it."""
        raise NotImplementedError

    def tick(self) -> Iterator[Behaviour]:
        if self.status is Status.RUNNING or (status := self.status_instead()) is None:
            if self.status is not Status.RUNNING:
                self.initialise()
            yield from self.decorated.tick()
            if (status := self.update()) is not Status.RUNNING:
                self.stop(status)
        self.status = status
        yield self

    def update(self) -> Status:
        return self.decorated.status

    def stop(self, new_status: Status) -> None:
        self.terminate(new_status)
        child = self.decorated
        if child.status is Status.RUNNING or (
            new_status is Status.INVALID and child.status is not new_status
        ):
            child.stop(Status.INVALID)
        self.status = new_status


class While(Guard):
    """A loop that runs its child once a round while its test holds, and succeeds once it does not.

    It is RUNNING if the child used a skill, which ends the round. It fails if the child called `fail`.
    """

    def __init__(self, blackboard: Blackboard, name: str, test: Test, child: Behaviour) -> None:
        super().__init__(blackboard, f"while {name}", child)
        self._test, self._runs_before = test, 0

    def status_instead(self) -> Status | None:
        self._runs_before = len(self.blackboard.round.runs)
        return None if self._test(self.blackboard) else Status.SUCCESS

    def update(self) -> Status:
        this_round = self.blackboard.round
        if self.decorated.status is Status.FAILURE and this_round.failure:
            return Status.FAILURE
        return Status.RUNNING if len(this_round.runs) > self._runs_before else Status.SUCCESS

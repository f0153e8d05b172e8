"""The watchdog: it plays each skill's routine, and ends one that makes no progress for its budget."""

import re
from collections.abc import Generator
from contextlib import closing

from py_trees.behaviour import Behaviour

from ..bridge.controls import BUTTONS, Press, Routine
from ..bridge.events import SkillStalled
from ..bridge.io.errors import BadInput
from ..bridge.outcomes import Cause
from ..bridge.snapshot import Mode, Snapshot
from .blackboard import Blackboard, SkillRun
from .skills.base import Skill

_BUTTONS, _NO_PRESS = frozenset(BUTTONS), object()


def play_skill(blackboard: Blackboard, run: SkillRun) -> Routine[None]:
    """The routine's presses. A skill that is repeated without progress has one budget in all."""
    budget, frames, result, by_policy = run.skill.budget, 0, None, 0
    state, held, presses, last = blackboard.state, blackboard.state.held, 0, _NO_PRESS
    this_round, was_policy = blackboard.round, None
    if not isinstance(routine := run.skill.routine(blackboard), Generator):
        raise BadInput(f"{_routine_name(run.skill)} must yield its presses, and returned {routine!r:.80}.")
    with closing(routine):
        while budget is None or frames <= budget:
            try:
                press = next(routine)
            except StopIteration as end:
                result = end.value
                break
            if this_round.policy_is_pressing is not was_policy:
                was_policy = this_round.policy_is_pressing
                blackboard.note_presser("policy" if was_policy else run.skill.chooser)
            if press is not last:  # a routine that waits gives the same one again and again
                if type(press) is not Press or not press.buttons <= _BUTTONS:
                    _require_press(press, run.skill)
                if not press.buttons <= held:
                    presses, by_policy = presses + 1, by_policy + blackboard.round.policy_is_pressing
                held, last = press.buttons, press
            yield press
            blackboard.refresh()
            frames += press.frames or 1
    blackboard.refresh()
    blackboard.round.policy_is_pressing = False
    run.is_over, run.refused = True, result is False
    state.held = held
    if state.presses is not None and (chooser := run.skill.chooser) in state.presses:
        state.presses[chooser] += presses - by_policy
        state.presses["policy"] += by_policy
    name = type(run.skill).__name__
    if _progress(run.before) != _progress(blackboard.now):
        state.stalled_frames, state.stalls = {}, 0
    elif budget is not None:
        frames = state.stalled_frames[name] = state.stalled_frames.get(name, 0) + frames
    if budget is not None and frames > budget:
        run.refused = True
        _report(blackboard, name, frames)


def _require_press(press: object, skill: Skill) -> None:
    """A routine is suspended while its press runs, so no later traceback would name it."""
    if isinstance(press, Behaviour):
        why = f"the node {press.name!r}. The press `wait` is in bridge.controls, not in behavior_trees.nodes"
    elif isinstance(press, Generator):
        why = "another routine. That takes `yield from`"
    elif not isinstance(press, Press):
        why = f"{press!r:.80}. Make one with `hold` or `wait` from bridge.controls"
    elif unknown := press.buttons.difference(BUTTONS):
        why = f"the button {min(map(repr, unknown))}. The buttons are {', '.join(BUTTONS)}"
    else:
        return
    raise BadInput(f"{_routine_name(skill)} must yield presses, and gave {why}.")


def _routine_name(skill: Skill) -> str:
    return f"{type(skill).__module__}.{type(skill).__name__}.routine"


def _progress(now: Snapshot) -> tuple[object, ...]:
    """What must change. The screen alone does not count, since menus and text can go round in circles."""
    return now.position, now.party, now.facts, now.bag, now.money


def _report(blackboard: Blackboard, name: str, frames: int) -> None:
    """The subgoal fails. It can only end while the player is free, so otherwise the run is stuck."""
    state, now = blackboard.state, blackboard.now
    skill, text = " ".join(re.findall("[A-Z]?[^A-Z]*", name)).strip().lower(), blackboard.game.screen_text()
    screen = f"{now.mode} in {now.position.area} at {now.position.cell}" + (f": {text}" if text else "")
    detail = f"The skill '{skill}' got nowhere in {frames:,} frames. The screen showed {screen}"
    blackboard.record(SkillStalled(skill=skill, frames=frames, screen=screen))
    state.stalled_frames, state.stalls = {}, state.stalls + 1
    if state.attempt and state.attempt.failure is None:
        state.attempt.failure = Cause.STALLED, detail
    if now.mode is not Mode.FREE or state.stalls > 1:
        state.stuck = detail

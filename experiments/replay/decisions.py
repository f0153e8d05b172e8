"""`tallgrass decisions`: a run's decisions as chat examples, with their outcomes.

A local model's decision has the prompt that it read. For any other, the run is replayed and its journal is
built again from its events, which gives the prompt that the local model would have read.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...bridge.events import Event, ModelCall, Remarked, SubgoalChosen, SubgoalEnded
from ...bridge.game import Game
from ...bridge.io.errors import BadInput
from ...bridge.io.files import new_file
from ...bridge.outcomes import Feedback, Outcome, told
from ...bridge.snapshot import Mode
from ...bridge.subgoals import Heal, Subgoal
from ...envs.emulator.checksums import Drift
from ...envs.emulator.machine import Emulator
from ...executor.pathfinding.router import Router
from ...planner.base import Briefing, Decision, Knowledge, Situation
from ...planner.commands.spelling import spell
from ...planner.commands.targets import Targets
from ...planner.llm.choices import Choice
from ...planner.local.prompt import LocalPrompter, MenuPrompt
from ...planner.options.listing import menu
from ...planner.runtime.features import PlannerFeatures
from ...planner.runtime.state import RunnerState
from ...planner.wording import describe
from ..run.folder import RunFolder
from ..run.provenance import find_cartridge
from ..settings import Settings
from ..tuning.examples import Example
from .verify import checked_presses, emulator_at_start, read_ended

LOOK_EVERY = 6  # presses between checks of which area the player is in
_EVENTS: dict[str, type[Event]] = {
    "subgoal": SubgoalChosen,
    "outcome": SubgoalEnded,
    "remark": Remarked,
    "model_call": ModelCall,
}


@dataclass
class ExportCounts:
    """How many lines were written."""

    decisions: int = 0
    on_menu: int = 0


def export_decisions(
    runs: Sequence[Path],
    out: Path,
    cartridge: Path | None = None,
    on_run: Callable[[Path], object] = lambda _: None,
) -> ExportCounts:
    """Writes the runs' decisions to a new JSONL file, whole or not at all."""
    for run in runs:
        read_ended(RunFolder(run))
    counts = ExportCounts()
    with new_file(out) as file:
        for run in runs:
            on_run(run)
            for line in run_decisions(RunFolder(run), cartridge):
                file.write(f"{json.dumps(line)}\n".encode())
                counts.decisions, counts.on_menu = counts.decisions + 1, counts.on_menu + line["on_menu"]
        if not counts.decisions:
            raise BadInput("No planner decided anything in those runs.")
    return counts


def run_decisions(folder: RunFolder, moved_cartridge: Path | None = None) -> Iterator[dict[str, Any]]:
    """The line of each subgoal that was chosen, in order."""
    manifest, summary = read_ended(folder)
    settings, cartridge = manifest.settings, find_cartridge(folder, manifest, moved_cartridge)
    about = {"run": f"{folder.path.resolve().name} {summary.wram_sha256[:8]}", "game": manifest.game}
    about |= {"knowledge": settings.knowledge, "run_outcome": summary.outcome}
    with closing(emulator_at_start(folder, manifest, cartridge.image)) as emulator:
        memory = _RebuiltMemory(
            cartridge.adapter.make_game(cartridge.image, emulator, settings.seed), settings
        )
        running: dict[str, Any] | None = None
        scored: ModelCall | None = None  # a local model's latest answer
        for event in _events_in_time(folder, emulator, memory.look):
            if isinstance(event, SubgoalChosen):
                yield from [running] if running else []  # a restart dropped it
                running = memory.chose(event, emulator.frame) | _as_read(scored, event) | about
                scored = None
            elif isinstance(event, ModelCall):
                scored = event if event.scores else scored
            elif isinstance(event, SubgoalEnded):
                memory.ended(event.outcome)
                yield from [running | {"outcome": _outcome_fields(event)}] if running else []
                running = None
            elif (
                isinstance(event, Remarked) and event.source == "operator"
            ):  # the others come again by themselves
                memory.state.remark(event)
        yield from [running] if running else []


def _as_read(call: ModelCall | None, event: SubgoalChosen) -> dict[str, Any]:
    """The keys that a local model's call gives, if it made the decision. It may have been asked ahead."""
    if call is None or (reply := Choice.model_validate_json(call.reply or "")).reason != event.reason:
        return {}
    example = Example(MenuPrompt.parse(call.messages[-1]["content"]), (), reply.choice)
    return example.fields() | {"on_menu": True}


def _events_in_time(folder: RunFolder, emulator: Emulator, look: Callable[[], None]) -> Iterator[Event]:
    """Yields each event once the emulator has been run up to its frame. `look` is called after each press."""
    presses, held, left = checked_presses(folder, emulator), None, 0
    try:
        with folder.events.open(encoding="utf-8") as lines:
            for fields in map(json.loads, lines):
                if not (kind := _EVENTS.get(fields["event"])):
                    continue
                while emulator.frame < fields["frame"]:
                    if held is None or not left:
                        if (held := next(presses, None)) is None:
                            raise ValueError("an event comes after the last press")
                        left = held.frames
                    emulator.run(
                        held._replace(frames=(frames := min(left, fields["frame"] - emulator.frame)))
                    )
                    left -= frames
                    look()
                yield kind.model_validate(fields)
    except Drift as drift:
        raise BadInput(f"The replay of {folder.path} {drift}.") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{folder.events} cannot be read: {str(error)[:200]}") from None


class _RebuiltMemory:
    """What the planner's side knew at each moment of a replay."""

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game, self._prompter, self.state = game, LocalPrompter(), RunnerState()
        self._briefing = Briefing.of(game, Knowledge(settings.knowledge), settings.seed)
        self._router = Router(game.atlas, self._briefing.backbone.gates)
        self._features = PlannerFeatures(
            Feedback(settings.feedback),
            not settings.no_journal,
            not settings.no_intentions,
            not settings.no_ladder,
        )
        self._presses = 0

    def look(self) -> None:
        self._presses += 1
        if self._presses % LOOK_EVERY == 0 and self._game.mode() is Mode.FREE:
            self.state.journal = self.state.journal.passing(self._game.snapshot().position.area)

    def chose(self, event: SubgoalChosen, frame: int) -> dict[str, Any]:
        state, briefing, now = self.state, self._briefing, self._game.snapshot()
        state.journal = state.journal.seeing(now)
        journal = self._features.visible_journal(state.journal, now)
        situation = Situation(frame, now, self._router.survey(now), journal, state.ladder)
        options = menu(briefing, situation)
        listed = next((label for label, one in options.items() if _is_same(one.subgoal, event.subgoal)), None)
        command = _command(event, Targets(briefing, situation))
        example = Example(self._prompter.parts(briefing, situation, options), (), listed or command)
        decision = Decision(event.subgoal, event.reason, event.chosen_by)
        state.chose(decision, event.label, now.position.area, self._features.intentions, False)
        fields = {"command": command, "frame": frame, "chosen_by": event.chosen_by, "reason": event.reason}
        return example.fields() | fields | {"on_menu": listed is not None, "outcome": None}

    def ended(self, outcome: Outcome) -> None:
        now, features = self._game.snapshot(), self._features
        label = describe(outcome.subgoal, self._briefing.atlas, now.party)
        self.state.ended(outcome, told(outcome, features.feedback), label, now, False, features.ladder)


def _is_same(listed: Subgoal, chosen: Subgoal) -> bool:
    """The menu heals wherever is nearest, and its amounts may differ."""
    return listed.key == chosen.key or (isinstance(listed, Heal) and isinstance(chosen, Heal))


def _command(event: SubgoalChosen, targets: Targets) -> str:
    try:
        return spell(event.subgoal, targets)
    except LookupError:  # an invalid subgoal names what does not exist
        return event.label


def _outcome_fields(event: SubgoalEnded) -> dict[str, Any]:
    outcome = event.outcome
    return {"succeeded": outcome.succeeded, "layer": event.layer} | outcome.model_dump(
        mode="json", include={"cause", "detail", "frames", "gained"}
    )

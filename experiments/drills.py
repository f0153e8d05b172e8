"""Drills: training tasks rebuilt from the failed walks and lost battles of earlier runs."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..bridge.events import BattleEnded, Event, SubgoalEnded, WalkerReplaced
from ..bridge.game import Game
from ..bridge.geography import Area, Position
from ..bridge.io.errors import BadInput
from ..bridge.outcomes import Cause
from ..bridge.snapshot import Mode, Snapshot
from ..bridge.subgoals import GoTo
from ..envs.battle.scenarios import Scenario
from ..envs.emulator.input_log import read_presses
from ..envs.navigation.grid_distances import costs_from_player
from ..envs.navigation.grid_rules import index_of
from ..envs.navigation.grid_tasks import GridTask
from ..executor.pathfinding.interaction_tiles import things_for, tiles_beside
from ..executor.pathfinding.router import Router
from ..executor.pathfinding.segments import SegmentWindow, cut_segment
from ..executor.training.curriculum import Curriculum, DrillStage
from .replay.verify import open_replay
from .run.folder import RunFolder
from .run.provenance import find_cartridge

_WALKING_FAULTS = (Cause.STALLED, Cause.BLOCKED, Cause.OUT_OF_BUDGET)
_KINDS = {"battle": BattleEnded, "outcome": SubgoalEnded, "walker_fallback": WalkerReplaced}


def find_drills(curriculum: Curriculum[Any], base: Path) -> dict[int, list[GridTask | Scenario]]:
    """The tasks of each drill stage, by the stage's index. Paths of runs are relative to `base`."""
    drills = {}
    for index, stage in enumerate(curriculum.stages):
        if isinstance(stage, DrillStage):
            runs = [RunFolder(base / run.expanduser()) for run in stage.runs]
            drills[index] = [task for run in runs for task in _tasks(run, curriculum.policy)]
            if not drills[index]:
                wanted = "lost battle" if curriculum.policy == "battle" else "failed walk"
                raise BadInput(f"stages.{index}.runs: those runs have no {wanted} to drill.")
    return drills


def _failures(folder: RunFolder, policy: str) -> Iterator[tuple[int, Event]]:
    try:
        with folder.events.open(encoding="utf-8") as lines:
            for fields in map(json.loads, lines):
                event = (kind := _KINDS.get(fields["event"])) and kind.model_validate(fields)
                if policy == "battle":
                    failed = isinstance(event, BattleEnded) and event.result == "lost"
                else:
                    stalled = isinstance(event, SubgoalEnded) and event.outcome.cause in _WALKING_FAULTS
                    failed = stalled or isinstance(event, WalkerReplaced)
                if event and failed:
                    yield fields["frame"], event
    except (OSError, ValueError, KeyError, ValidationError) as error:
        raise BadInput(f"{folder.events} cannot be read: {error}") from None


def _tasks(folder: RunFolder, policy: str) -> Iterator[GridTask | Scenario]:
    emulator, summary = open_replay(folder)
    with closing(emulator):
        manifest = folder.read_manifest()
        cartridge = find_cartridge(folder, manifest, None)
        game = cartridge.adapter.make_game(cartridge.image, emulator, manifest.settings.seed)
        router = Router(game.atlas, game.story.backbone.gates)
        presses, held, left = read_presses(folder.inputs, summary.frames), None, 0
        opening, fighting = None, False
        for frame, event in _failures(folder, policy):
            while emulator.frame < min(frame, summary.frames):
                if held is None or not left:
                    held = next(presses)
                    left = held.frames
                frames = min(left, frame - emulator.frame)
                emulator.run(held._replace(frames=frames))
                left -= frames
                # Each choice takes a press, so checking after each press finds a battle's first.
                if policy == "battle" and not (fighting := fighting and game.in_battle()):
                    fighting = game.mode() is Mode.COMMAND
                    opening = game.snapshot() if fighting else opening
            now = game.snapshot()
            task = opening and _rematch(game, opening) if policy == "battle" else _walk(router, now, event)
            if task:
                yield task


def _rematch(game: Game, opening: Snapshot) -> Scenario:
    """A scenario with the party, bag and foes that a battle began with."""
    battle = opening.battle
    assert battle is not None
    trainer = None if battle.wild else "trainer"
    return Scenario(
        game.rulebook,
        opening.party,
        opening.bag,
        (battle.foe, *battle.reserves),
        trainer,
        "win",
        battle.tactics,
    )


def _beyond(area: Area, waypoint: Position) -> Position:
    """Where stepping on a waypoint ends: it can be a door, or lie just off the map."""
    for link in area.links:
        if link.cell == (waypoint if link.push is None else waypoint.ahead(link.push, -1)).cell:
            return link.target
    return waypoint


def _walk(router: Router, now: Snapshot, event: Event) -> GridTask | None:
    """The segment that lay ahead when the walker gave up, as a task."""
    match event:
        case WalkerReplaced(area=area, waypoint=cell):
            goal = [_beyond(router.atlas.areas[area], Position(area, *cell))]
        case SubgoalEnded(outcome=outcome) if isinstance(subgoal := outcome.subgoal, GoTo):
            goal = [Position(subgoal.area, *subgoal.cell)] if subgoal.cell else subgoal.area
        case _:
            assert isinstance(event, SubgoalEnded)
            goal = tiles_beside(router.atlas, things_for(router.atlas, event.outcome.subgoal) or (), now)
    cost_to_go, here = (
        router.cost_to_go(router.circumstances(now), goal),
        router.atlas.areas[now.position.area],
    )
    if now.mode is not Mode.FREE or not (
        segment := cut_segment(router.graph, here, now, cost_to_go.edges(now.position), cost_to_go.edge_costs)
    ):
        return None
    crowded = SegmentWindow(router.graph, here, now, segment, cost_to_go.edge_costs).view(now)
    for view in (crowded, replace(crowded, people=np.zeros_like(crowded.people))):
        if np.isfinite(cheapest := costs_from_player(view)[index_of(view.waypoint)]):
            return GridTask(view, (), int(cheapest))
    return None

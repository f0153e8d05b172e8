"""`world-model collect`: a playthrough of each world, then noisy play from states along it."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ...bridge.io.errors import BadInput
from ...bridge.io.files import claimed, replace_file
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import encode_start_states, read_start_states
from ...games.cartridge import Cartridge, load_cartridge
from ...world_model.data.dataset import (
    INDEX,
    ClipDataset,
    ClipIndex,
    CollectionPlan,
    read_index,
    starts_file,
    write_part,
)
from ...world_model.data.kinds import OutcomeKind
from ...world_model.data.stepping import LabelledStill, Stepper
from ..start_states import require_milestone
from .filming import film_playthrough
from .noisy_play import noisy_play

# Training worlds lie beyond every --seed, so no world that a seed picks has been trained on.
FIRST_TRAINING_WORLD = 1 << 32
PART = 5_000  # presses of noisy play; a stopped collection loses at most one part

OnProgress = Callable[[int, int], None]  # done, of how many


class CollectionSummary(BaseModel):
    """What `world-model collect` reports of a dataset."""

    game: str
    folder: str
    training: dict[str, int]  # transitions by kind
    held_out: dict[str, int]
    bytes_per_still: float


def plan_collection(
    path: Path | None, seed: int, worlds: int, held_out: int, steps: int, until: str
) -> CollectionPlan:
    """Picks the worlds to collect in. A cartridge is one world, whatever `worlds` and `held_out` say."""
    cartridge = load_cartridge(path)
    require_milestone(cartridge, until)
    return CollectionPlan(
        game=cartridge.adapter.name,
        cartridge_sha1=cartridge.sha1 if path else None,
        seed=seed,
        training_worlds=[0] if path else [FIRST_TRAINING_WORLD + seed + count for count in range(worlds)],
        held_out_worlds=[] if path else [(seed + count) % FIRST_TRAINING_WORLD for count in range(held_out)],
        steps=steps,
        until=until,
    )


def collect(path: Path | None, plan: CollectionPlan, out: Path, on_progress: OnProgress) -> ClipDataset:
    """Collects a dataset in `out`, going on from any parts of the same plan that it holds."""
    with claimed(out, INDEX):
        index = read_index(out) if (out / INDEX).exists() else ClipIndex(plan=plan)
        if index.plan != plan:
            raise BadInput(f"{out} was collected with other options. Give the same, or another --out.")
        worlds = plan.training_worlds + plan.held_out_worlds
        collector = _Collector(out, index, len(worlds) * (1 + len(range(0, plan.steps, PART))), on_progress)
        for world in worlds:
            collector.visit(load_cartridge(path, world), world)
        index.complete = True
        collector.save()
    return ClipDataset(out)


def describe(dataset: ClipDataset) -> CollectionSummary:
    """Counts a dataset's transitions by split and kind."""

    def by_kind(held_out: bool) -> dict[str, int]:
        counts = Counter(dataset.kinds[dataset.transitions(held_out)].tolist())
        return {kind.label: counts[kind] for kind in OutcomeKind}

    return CollectionSummary(
        game=dataset.plan.game,
        folder=str(dataset.folder),
        training=by_kind(False),
        held_out=by_kind(True),
        bytes_per_still=float(dataset.table["size"].mean()),
    )


class _Collector:
    def __init__(self, out: Path, index: ClipIndex, parts: int, on_progress: OnProgress) -> None:
        self._out, self._index, self._parts, self._on_progress = out, index, parts, on_progress
        self.save()

    def save(self) -> None:
        replace_file(self._out / INDEX, self._index.model_dump_json(indent=1).encode())
        self._on_progress(len(self._index.parts), self._parts)

    def visit(self, cartridge: Cartridge, world: int) -> None:
        plan, done, path = self._index.plan, self._index.parts, starts_file(self._out, world)
        if (name := f"{world}-playthrough") not in done:
            observations, starts = film_playthrough(cartridge, plan.until, plan.seed)
            replace_file(path, encode_start_states(starts))
            self._add(name, world, observations)
        if not (starts := read_start_states(path)):
            raise BadInput(f"{path} is missing, damaged or of another PyBoy. Give another --out.")
        for begun in range(0, plan.steps, PART):
            if (name := f"{world}-noisy-{begun // PART}") not in done:
                session, rng = EmulatorSession(cartridge), np.random.default_rng([plan.seed, world, begun])
                with closing(session.emulator):
                    self._add(
                        name, world, noisy_play(Stepper(session), starts, min(PART, plan.steps - begun), rng)
                    )

    def _add(self, name: str, world: int, observations: Iterable[LabelledStill]) -> None:
        plan = self._index.plan
        write_part(
            self._out, name, observations, None if plan.cartridge_sha1 else world in plan.held_out_worlds
        )
        self._index.parts.append(name)
        self.save()

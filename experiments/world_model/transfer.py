"""`world-model transfer`: does a walker that was trained in the model walk in the real game?"""

import hashlib
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.files import claimed, replace_file
from ...envs.start_state_cache import in_split
from ...executor.navigation.walkers import SCREEN_FORM
from ...games.cartridge import load_cartridge
from ...world_model.data.dataset import CollectionPlan, Dataset
from ...world_model.models.weights import SHIPPED_MODEL, load_model, require_game
from ...world_model.walks import Dynamics, ModelDynamics, WalkTask
from .collecting import OnProgress
from .emulator_dynamics import EmulatorDynamics
from .screen_ppo import ROLLOUT, SLOTS, train_walker, walker_weights
from .walkers import arrivals, astar_arrivals, blind_chooser, policy_chooser

REPORT = "transfer.json"
TRAINED, UNTRAINED = ("model", "emulator"), ("heading", "random", "astar")
HEADING_EPSILON = 0.2  # the share of the heading walker's presses that go anywhere


class TransferConfig(BaseModel):
    """What every arm shares."""

    data: CollectionPlan
    model_sha256: str
    model_transitions: int  # real ones, on which the model was trained
    presses: int  # in a walker's training
    episodes: int
    seeds: list[int]
    euler_steps: int


class TransferTrial(BaseModel):
    arm: str
    seed: int
    episodes: int
    detours: int  # among the episodes
    real_success: float
    real_detour_success: float | None
    model_success: float | None  # A* reads memory, and the model has none
    model_detour_success: float | None
    training_tasks: int = 0  # like the next two, only for a trained arm
    training_seconds: float = 0  # of processor time
    policy: str | None = None


class Transfer(BaseModel):
    format_version: Literal[1] = 1
    terms: TransferConfig
    trials: list[TransferTrial] = []


def run_transfer(
    cartridge: Path | None,
    model_file: Path | None,
    data: Path,
    out: Path,
    seeds: list[int],
    presses: int | None,
    episodes: int,
    euler_steps: int,
    on_progress: OnProgress,
) -> Transfer:
    """Goes on after the trials that `out` holds. By default, as many presses as the model was trained on."""
    dataset, (model, card) = Dataset(data), load_model(model_file)
    require_game(card, dataset.plan.game)
    if dataset.plan.cartridge_sha1 != (cartridge and load_cartridge(cartridge).sha1):
        source = "give that cartridge" if dataset.plan.cartridge_sha1 else "give no cartridge"
        raise BadInput(f"{data} was collected on {dataset.plan.game}: {source}.")
    rollout = SLOTS * ROLLOUT
    terms = TransferConfig(
        data=dataset.plan,
        model_sha256=hashlib.sha256((model_file or SHIPPED_MODEL).read_bytes()).hexdigest(),
        model_transitions=card.transitions,
        presses=max(1, (presses or card.transitions) // rollout) * rollout,
        episodes=episodes,
        seeds=seeds,
        euler_steps=euler_steps,
    )
    real = EmulatorDynamics(cache(lambda world: load_cartridge(cartridge, world)))

    def imagined(seed: int) -> Dynamics:
        return ModelDynamics(model, SLOTS, euler_steps, np.random.default_rng(seed))

    with claimed(out, REPORT), closing(real):
        report, arms = _resumed(out / REPORT, terms), _Arms(dataset, terms, real, imagined, out)
        total, done = len(TRAINED) * len(seeds) * terms.presses, {(t.arm, t.seed) for t in report.trials}

        def on_step(presses: int) -> None:
            on_progress(sum(trial.arm in TRAINED for trial in report.trials) * terms.presses + presses, total)

        for seed in seeds:
            for arm in (*TRAINED, *UNTRAINED):
                if (arm, seed) not in done:
                    report.trials.append(arms.trial(arm, seed, on_step))
                    replace_file(out / REPORT, report.model_dump_json(indent=1).encode())
    return report


def _resumed(path: Path, terms: TransferConfig) -> Transfer:
    if not path.exists():
        replace_file(path, Transfer(terms=terms).model_dump_json().encode())
    try:
        report = Transfer.model_validate_json(path.read_text("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise BadInput(f"{path} is damaged, or of another version. Give another --out.") from None
    if report.terms != terms:
        raise BadInput(f"{path.parent} was begun with other options. Give the same, or another --out.")
    return report


class _Arms:
    def __init__(
        self,
        dataset: Dataset,
        terms: TransferConfig,
        real: EmulatorDynamics,
        imagined: Callable[[int], Dynamics],
        out: Path,
    ) -> None:
        self._dataset, self._terms, self._real, self._imagined, self._out = (
            dataset,
            terms,
            real,
            imagined,
            out,
        )

    @cached_property
    def _training(self) -> list[WalkTask]:
        return self._tasks(self._terms.data.training_worlds[:SLOTS], held_out=False)

    @cached_property
    def _exam(self) -> list[WalkTask]:
        """The same for every arm and seed."""
        tasks = self._tasks(
            self._terms.data.held_out_worlds or self._terms.data.training_worlds, held_out=True
        )
        return [tasks[at] for at in np.random.default_rng(0).permutation(len(tasks))[: self._terms.episodes]]

    def trial(self, arm: str, seed: int, on_step: Callable[[int], None]) -> TransferTrial:
        exam, rng, training = self._exam, np.random.default_rng(seed), {}
        if arm in TRAINED:
            tasks, began, path = self._training, time.process_time(), self._out / f"{arm}-{seed}.safetensors"
            dynamics = self._imagined(seed) if arm == "model" else self._real
            weights = walker_weights(train_walker(dynamics, tasks, self._terms.presses, seed, on_step))
            replace_file(path, SCREEN_FORM.encode(weights, trained_in=arm, game=self._terms.data.game))
            seconds = time.process_time() - began
            training = {"training_tasks": len(tasks), "training_seconds": seconds, "policy": str(path)}
            choose = policy_chooser(weights, rng)
        else:
            choose = blind_chooser(HEADING_EPSILON if arm == "heading" else 1, rng)
        if arm == "astar":
            real, inside = astar_arrivals(self._real, exam, rng), None
        else:
            real, inside = (
                arrivals(self._real, exam, choose, 1),
                arrivals(self._imagined(seed), exam, choose, SLOTS),
            )
        detours = np.array([task.is_detour for task in exam])
        return TransferTrial(
            arm=arm,
            seed=seed,
            episodes=len(exam),
            detours=int(detours.sum()),
            real_success=real.mean(),
            real_detour_success=real[detours].mean() if detours.any() else None,
            model_success=None if inside is None else inside.mean(),
            model_detour_success=None if inside is None or not detours.any() else inside[detours].mean(),
            **training,
        )

    def _tasks(self, worlds: list[int], held_out: bool) -> list[WalkTask]:
        split = ("test" if held_out else "train") if self._terms.data.cartridge_sha1 else "all"
        tasks = []
        for slot, world in enumerate(worlds):
            starts = [start for start in self._dataset.starts(world) if in_split(start.area, split)]
            tasks += self._real.emulator_for(0 if held_out else slot, world).tasks(world, starts)
        if not tasks:
            raise BadInput(f"{self._dataset.folder} has no {'held-out' if held_out else 'training'} start.")
        return tasks

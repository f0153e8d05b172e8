"""`world-model transfer`: does a walker that was trained in the model walk in the real game?"""

import hashlib
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...bridge.io.training_loop import TrainingJob, run_training
from ...envs.start_state_cache import in_split
from ...executor.navigation.walkers import SCREEN_FORM
from ...games.cartridge import load_cartridge
from ...world_model.data.dataset import ClipDataset, CollectionPlan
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
    """The settings that every arm of the test shares."""

    data: CollectionPlan
    model_sha256: str
    model_transitions: int  # real ones, on which the model was trained
    presses: int  # in a walker's training
    episodes: int
    seeds: list[int]
    euler_steps: int


class TransferTrial(BaseModel):
    """The success rates of one arm and seed, on the emulator (`real`) and in the model."""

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


class TransferReport(BaseModel):
    """The report of the transfer test, as in transfer.json."""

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
) -> TransferReport:
    """Runs the transfer test, going on after the trials that `out` holds.

    By default, a walker trains for as many presses as the model was trained on.
    """
    dataset, (model, card) = ClipDataset(data), load_model(model_file)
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

    job = _TransferJob(dataset, terms, real, imagined, out, on_progress)
    with closing(real):
        return run_training(job, out)


class _TransferJob(TrainingJob[TransferReport]):
    """The transfer test. A step is one trial: an arm is trained, if it learns, and then evaluated.

    The report is the checkpoint, so a trial that was stopped starts again.
    """

    checkpoint_name = REPORT

    def __init__(
        self,
        dataset: ClipDataset,
        terms: TransferConfig,
        real: EmulatorDynamics,
        imagined: Callable[[int], Dynamics],
        out: Path,
        on_progress: OnProgress,
    ) -> None:
        self._dataset, self._terms, self._real, self._imagined = dataset, terms, real, imagined
        self._out, self._on_progress, self._report = out, on_progress, TransferReport(terms=terms)

    def restore(self, checkpoint: Path) -> None:
        try:
            self._report = TransferReport.model_validate_json(checkpoint.read_text("utf-8-sig"))
        except (ValidationError, UnicodeDecodeError):
            raise BadInput(f"{checkpoint} is damaged, or of another version. Give another --out.") from None
        if self._report.terms != self._terms:
            raise BadInput(f"{self._out} was begun with other options. Give the same, or another --out.")

    def start(self, checkpoint: Path, resources: ExitStack) -> None:
        self.save(checkpoint)  # before any walker, so that the folder is known again after a kill

    @property
    def done(self) -> bool:
        return not self._pending()

    def step(self) -> None:
        terms, trials = self._terms, self._report.trials
        before = sum(trial.arm in TRAINED for trial in trials) * terms.presses
        total = len(TRAINED) * len(terms.seeds) * terms.presses
        arm, seed = self._pending()[0]
        trials.append(self._trial(arm, seed, lambda presses: self._on_progress(before + presses, total)))

    def save(self, checkpoint: Path) -> None:
        replace_file(checkpoint, self._report.model_dump_json(indent=1).encode())

    def finish(self, folder: Path) -> TransferReport:
        return self._report

    def _pending(self) -> list[tuple[str, int]]:
        done = {(trial.arm, trial.seed) for trial in self._report.trials}
        wanted = [(arm, seed) for seed in self._terms.seeds for arm in (*TRAINED, *UNTRAINED)]
        return [each for each in wanted if each not in done]

    @cached_property
    def _training(self) -> list[WalkTask]:
        return self._tasks(self._terms.data.training_worlds[:SLOTS], held_out=False)

    @cached_property
    def _exam(self) -> list[WalkTask]:
        """The held-out tasks, which are the same for every arm and seed."""
        tasks = self._tasks(
            self._terms.data.held_out_worlds or self._terms.data.training_worlds, held_out=True
        )
        return [tasks[at] for at in np.random.default_rng(0).permutation(len(tasks))[: self._terms.episodes]]

    def _trial(self, arm: str, seed: int, on_step: Callable[[int], None]) -> TransferTrial:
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

"""`tallgrass train`: takes a policy through the stages of a curriculum."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from stable_baselines3.common.utils import get_device

from ...bridge.io.files import replace_file
from ...bridge.io.home import without_home
from ...bridge.io.tensor_file import checksum
from ...bridge.io.training_loop import TrainingJob, run_training
from ..battle.task import BATTLE
from ..navigation.task import NAVIGATE
from ..skills.task import skill_task
from .algorithms.ppo import PPOLearner, algorithm_of
from .charts import TensorBoardLog, plot_curves
from .checkpoint import StageRecord, TrainingCheckpoint, TrainingRecord, load_checkpoint, save_checkpoint
from .curriculum import Curriculum, DrillStage, SupervisedStage, without_folders
from .policy_file import Weights
from .samplers import ListSampler, RehearsalSampler, TaskSampler
from .scores import FIRST_EXAM_SEED, FIRST_TRIAL_SEED, EpisodeResult, Score, score, success_rate
from .sharded_env import ShardedVectorEnv
from .task import Learner, StageResources, TaskSpec

POLICY, REPORT, BOARD, PLOT = "policy.safetensors", "report.json", "tensorboard", "training.png"
LABELS = "labels"
TASK_SPECS = {"navigate": NAVIGATE, "battle": BATTLE}


class CurriculumReport(BaseModel):
    """The result of a curriculum, as in report.json. `learned` and `classical` are from the last exam."""

    format_version: int = 1
    policy: Path
    seed: int
    device: str
    episodes: int
    learned: Score
    classical: Score
    passed: bool
    stages: list[StageRecord]


def train_policy(
    curriculum: Curriculum[Any],
    folder: Path,
    on_progress: Callable[[list[StageRecord]], None] = lambda _: None,
    workers: int = 1,
    drills: Mapping[int, Sequence[Any]] | None = None,
    start: Path | None = None,
) -> CurriculumReport:
    """Trains a policy in `folder`, going on from its checkpoint if there is one.

    `drills` holds the tasks of each drill stage, by the stage's index. `start` is a policy file to fine-tune.
    """
    weights = start and _spec_of(curriculum).form.load(start)
    with one_thread():
        trainer = CurriculumTrainer(curriculum, workers, drills or {}, weights)
        return run_training(trainer, folder, lambda: on_progress(trainer.record.stages))


def _spec_of(curriculum: Curriculum[Any]) -> TaskSpec:
    return skill_task(curriculum) if curriculum.policy == "skills" else TASK_SPECS[curriculum.policy]


class CurriculumTrainer(TrainingJob[CurriculumReport]):
    """Runs a curriculum. A step is one round of the current stage, with any trial or exam that follows it."""

    written_early = (BOARD, LABELS)

    def __init__(
        self,
        curriculum: Curriculum[Any],
        workers: int,
        drills: Mapping[int, Sequence[Any]],
        start: Weights | None,
    ) -> None:
        self._curriculum, self._workers = curriculum, workers
        self._spec = spec = _spec_of(curriculum)
        self._samplers: list[TaskSampler] = [
            ListSampler(drills[index]) if isinstance(stage, DrillStage) else spec.tasks(stage.tasks, False)
            for index, stage in enumerate(curriculum.stages)
        ]
        for sampler in self._samplers:
            sampler(np.random.default_rng(0))  # settings that no task meets are refused before any round
        self._algorithms = [algorithm_of(stage, spec.algorithm) for stage in curriculum.stages]
        self._policy = initial_policy(spec, derive_seed(curriculum.seed), start)
        self.record = TrainingRecord(
            curriculum=curriculum.model_dump(mode="json") | ({"from": checksum(start)} if start else {}),
            stages=[StageRecord(name=stage.name) for stage in curriculum.stages],
        )
        self._restored: TrainingCheckpoint | None = None
        self._learner_stage: int | None = None  # the index of the stage that `_learner` is for
        self._stage_resources = ExitStack()

    def restore(self, checkpoint: Path) -> None:
        self._restored = load_checkpoint(checkpoint, self._spec.form, self.record.curriculum)
        self._restored.restore_network(self._policy)
        self.record = self._restored.record

    def start(self, checkpoint: Path, resources: ExitStack) -> None:
        self._labels = checkpoint.parent / LABELS
        self._exam_sampler = self._spec.tasks(self._curriculum.exam.tasks, True)
        self._baseline = self._exam(None)
        self._log = resources.enter_context(closing(TensorBoardLog(checkpoint.parent / BOARD)))
        self._log.update(self.record.stages)
        resources.push(self._stage_resources)

    @property
    def done(self) -> bool:
        stages = self.record.stages
        return all(stage.exam for stage in stages) or any(stage.held_back for stage in stages)

    def step(self) -> None:
        index = next(index for index, stage in enumerate(self.record.stages) if not stage.exam)
        if index != self._learner_stage:
            self._begin_stage(index)
        stage, progress = self._curriculum.stages[index], self.record.stages[index]
        number, promoted = len(progress.rounds), False
        metrics = self._learner.run_round(number, derive_seed(self._curriculum.seed, index, number))
        if stage.promote_at is not None:
            first = FIRST_TRIAL_SEED + number * stage.trial
            seeds = range(first, first + stage.trial)
            trial = self._spec.evaluate(self._policy.export(), self._samplers[index], seeds)
            metrics["trial"] = success_rate(trial)
            promoted = metrics["trial"] >= stage.promote_at
        progress.rounds.append(metrics)
        if promoted or number + 1 == stage.rounds:
            progress.held_back = stage.promote_at is not None and not promoted
            progress.exam = score(self._exam(self._policy.export()), self._baseline)

    def save(self, checkpoint: Path) -> None:
        save_checkpoint(checkpoint, self._spec.form, self.record, self._policy, self._learner.optimizer)
        self._log.update(self.record.stages)

    def finish(self, folder: Path) -> CurriculumReport:
        curriculum, stages = self._curriculum, self.record.stages
        learned = [stage.exam for stage in stages if stage.exam][-1]
        report = CurriculumReport(
            policy=folder / POLICY,
            seed=curriculum.seed,
            device=self._policy.device.type,
            episodes=curriculum.exam.episodes,
            learned=learned,
            classical=score(self._baseline, self._baseline),
            passed=learned.success_rate >= curriculum.exam.success_rate
            and not any(stage.held_back for stage in stages),
            stages=stages,
        )
        weights = self._spec.form.encode(
            self._policy.export(), curriculum=without_folders(curriculum).model_dump_json()
        )
        replace_file(report.policy, weights)
        replace_file(folder / PLOT, plot_curves(stages, report.classical.success_rate))
        shared = report.model_copy(update={"policy": Path(without_home(report.policy))})
        replace_file(folder / REPORT, shared.model_dump_json(indent=2).encode())
        return report

    def _begin_stage(self, index: int) -> None:
        """Makes the stage's learner. Its optimizer is new, unless the stage was stopped halfway."""
        self._stage_resources.close()
        spec, stage = self._spec, self._curriculum.stages[index]
        sampler = RehearsalSampler(self._samplers[index], self._samplers[:index], stage.rehearsal)
        if isinstance(stage, SupervisedStage):
            resources = StageResources(self._labels / str(index), self._workers, self._stage_resources)
            self._learner: Learner = spec.supervised(stage, self._policy, sampler, resources)
        else:
            env = ShardedVectorEnv(partial(spec.environment, draw=sampler), stage.envs, self._workers)
            self._stage_resources.callback(env.close)
            self._learner = PPOLearner(stage, self._policy, env, self._algorithms[index], **spec.ppo)
        if self._restored and self.record.stages[index].rounds:
            self._restored.restore_optimizer(self._learner.optimizer)
        self._learner_stage = index

    def _exam(self, weights: Weights | None) -> list[EpisodeResult]:
        seeds = range(FIRST_EXAM_SEED, FIRST_EXAM_SEED + self._curriculum.exam.episodes)
        return self._spec.evaluate(weights, self._exam_sampler, seeds)


def initial_policy(spec: TaskSpec, seed: int, start: Weights | None) -> Any:
    """A policy with random weights from the seed. With `start`, all but its critic has those weights."""
    torch.manual_seed(seed)
    policy = spec.untrained().to(get_device())
    if start:
        policy.adopt(start)
    return policy


def derive_seed(seed: int, *key: int) -> int:
    """An independent seed for each key. It has 31 bits, since each of PPO's environments adds its index."""
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0]) >> 1


@contextmanager
def one_thread() -> Iterator[None]:
    """Keeps torch to one thread: the tensors are small, and results should not depend on the core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

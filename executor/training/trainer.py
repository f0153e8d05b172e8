"""Takes a policy through a curriculum, round by round, going on from the folder's checkpoint."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from stable_baselines3.common.utils import get_device

from ...bridge.io.errors import BadInput
from ...bridge.io.files import claimed, replace_file
from ..battle.task import BATTLE
from ..navigation.task import NAVIGATE
from .algorithms.ppo import PPOLearner
from .charts import TensorBoardLog, plot_curves
from .checkpoint import StageRecord, TrainingCheckpoint, TrainingRecord, load_checkpoint, save_checkpoint
from .curriculum import Curriculum, DrillStage, ImitationStage, RewardStage
from .policy_file import Weights, checksum
from .samplers import Draw, ListSampler, RehearsalSampler
from .scores import FIRST_EXAM_SEED, FIRST_TRIAL_SEED, Score, score, success_rate
from .sharded_env import ShardedEnv
from .task import Learner, TaskSpec

CHECKPOINT, POLICY, REPORT = "checkpoint.safetensors", "policy.safetensors", "report.json"
BOARD, PLOT = "tensorboard", "training.png"
SUBJECTS = {"navigate": NAVIGATE, "battle": BATTLE}


class Report(BaseModel):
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
) -> Report:
    """`drills` holds the tasks of each drill stage, by its place. `start` is a policy file to go on from."""
    weights = start and SUBJECTS[curriculum.policy].form.load(start)
    with claim(folder), one_thread():
        training = _Training(curriculum, folder, workers, drills or {}, weights)
        stages = training.record.stages
        with closing(TensorBoardLog(folder / BOARD)) as board, closing(training.rounds()) as rounds:
            for _ in rounds:
                board.update(stages)
                on_progress(stages)
        return training.finish()


class _Training:
    def __init__(
        self,
        curriculum: Curriculum[Any],
        folder: Path,
        workers: int,
        drills: Mapping[int, Sequence[Any]],
        start: Weights | None,
    ) -> None:
        self._curriculum, self._folder, self._workers = curriculum, folder, workers
        self._subject = subject = SUBJECTS[curriculum.policy]
        settings = curriculum.model_dump(mode="json")
        if start:
            settings["from"] = checksum(start)
        self._checkpoint = find_checkpoint(folder, subject, settings)
        self._draws: list[Draw] = [
            ListSampler(drills[index]) if isinstance(stage, DrillStage) else subject.tasks(stage.tasks, False)
            for index, stage in enumerate(curriculum.stages)
        ]
        for draw in self._draws:
            draw(np.random.default_rng(0))  # settings that no task meets are refused before the first round
        torch.manual_seed(self._seed())
        self._policy = subject.policy.untrained().to(get_device())
        if start:
            self._policy.adopt(start)
        self.record = TrainingRecord(
            curriculum=settings, stages=[StageRecord(name=s.name) for s in curriculum.stages]
        )
        if self._checkpoint:
            self.record = self._checkpoint.record
            self._checkpoint.restore_network(self._policy)
        seeds = range(FIRST_EXAM_SEED, FIRST_EXAM_SEED + curriculum.exam.episodes)
        self._sit_exam = partial(subject.sit, draw=subject.tasks(curriculum.exam.tasks, True), seeds=seeds)
        self._yardstick = self._sit_exam(None)

    def rounds(self) -> Generator[None, None, None]:
        """Yields at the start, and after each round is saved."""
        yield
        for index, (stage, progress) in enumerate(
            zip(self._curriculum.stages, self.record.stages, strict=True)
        ):
            if not progress.exam:
                with self._learner(stage, index) as learner:
                    if self._checkpoint and progress.rounds:
                        self._checkpoint.restore_optimizer(learner.optimizer)
                    while not progress.exam:
                        self._run_round(learner, index)
                        yield
            if progress.held_back:
                return

    def _run_round(self, learner: Learner, index: int) -> None:
        stage, progress, policy = self._curriculum.stages[index], self.record.stages[index], self._policy
        number = len(progress.rounds)
        measures, promoted = learner.run_round(number, self._seed(index, number)), False
        if stage.promote_at is not None:
            first = FIRST_TRIAL_SEED + number * stage.trial
            trial = self._subject.sit(policy.export(), self._draws[index], range(first, first + stage.trial))
            measures["trial"] = success_rate(trial)
            promoted = measures["trial"] >= stage.promote_at
        progress.rounds.append(measures)
        if promoted or number + 1 == stage.rounds:
            progress.held_back = stage.promote_at is not None and not promoted
            progress.exam = score(self._sit_exam(policy.export()), self._yardstick)
        save_checkpoint(self._folder / CHECKPOINT, self._subject.form, self.record, policy, learner.optimizer)

    @contextmanager
    def _learner(self, stage: ImitationStage[Any] | RewardStage, index: int) -> Iterator[Learner]:
        subject, draw = (
            self._subject,
            RehearsalSampler(self._draws[index], self._draws[:index], stage.rehearsal),
        )
        if isinstance(stage, ImitationStage):
            yield subject.imitation(stage, self._policy, draw)
            return
        with closing(ShardedEnv(partial(subject.environment, draw=draw), stage.envs, self._workers)) as env:
            yield PPOLearner(stage, self._policy, env, **subject.ppo)

    def finish(self) -> Report:
        curriculum, folder, stages = self._curriculum, self._folder, self.record.stages
        learned = [stage.exam for stage in stages if stage.exam][-1]
        report = Report(
            policy=folder / POLICY,
            seed=curriculum.seed,
            device=self._policy.device.type,
            episodes=curriculum.exam.episodes,
            learned=learned,
            classical=score(self._yardstick, self._yardstick),
            passed=learned.success_rate >= curriculum.exam.success_rate
            and not any(stage.held_back for stage in stages),
            stages=stages,
        )
        weights = self._subject.form.encode(self._policy.export(), curriculum=curriculum.model_dump_json())
        replace_file(report.policy, weights)
        replace_file(folder / PLOT, plot_curves(stages, report.classical.success_rate))
        replace_file(folder / REPORT, report.model_dump_json(indent=2).encode())
        return report

    def _seed(self, *place: int) -> int:
        # 31 bits, since each of PPO's environments adds its number to it.
        return int(np.random.SeedSequence(self._curriculum.seed, spawn_key=place).generate_state(1)[0]) >> 1


def find_checkpoint(folder: Path, subject: TaskSpec, settings: dict[str, Any]) -> TrainingCheckpoint | None:
    if not (folder / CHECKPOINT).exists():
        return None
    checkpoint = load_checkpoint(folder / CHECKPOINT, subject.form)
    if changed := [key for key in settings if checkpoint.record.curriculum.get(key) != settings[key]]:
        raise BadInput(
            f"{folder} holds training with other settings ({', '.join(changed)}). "
            "Give the same curriculum and seed to go on with it, or another --out."
        )
    return checkpoint


def claim(folder: Path) -> AbstractContextManager[None]:
    return claimed(folder, CHECKPOINT, early=(BOARD,))


@contextmanager
def one_thread() -> Iterator[None]:
    """The tensors are too small to share out, and the result should not depend on the core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

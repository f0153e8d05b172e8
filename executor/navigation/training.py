"""Takes a policy through a curriculum, round by round, going on from the folder's checkpoint."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from filelock import FileLock, Timeout
from pydantic import BaseModel
from stable_baselines3.common.utils import get_device

from ...bridge.errors import BadInput
from ..walkers import AStarWalker, PolicyWalker
from .checkpoint import Checkpoint, Record, StageRecord, load_checkpoint, save_checkpoint, write_atomically
from .curriculum import Curriculum, ImitationStage, Stage
from .exam import Score, score, sit_exam
from .imitation import Imitation
from .network import NavigationPolicy
from .reinforcement import Reinforcement
from .weights import encode_weights

CHECKPOINT, POLICY, REPORT, LOCK = "checkpoint.safetensors", "policy.safetensors", "report.json", ".lock"


class Learner(Protocol):
    """One stage's method. A round depends only on its arguments, the policy and the optimizer."""

    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    def run_round(self, number: int, seed: int) -> dict[str, float]: ...


class Report(BaseModel):
    policy: Path
    seed: int
    device: str
    episodes: int
    learned: Score
    classical: Score
    passed: bool
    stages: list[StageRecord]


def train_policy(
    curriculum: Curriculum, folder: Path, on_progress: Callable[[list[StageRecord]], None] = lambda _: None
) -> Report:
    with _claim(folder), _one_thread():
        checkpoint = _find_checkpoint(folder, curriculum)
        torch.manual_seed(_seed(curriculum))
        policy = NavigationPolicy.untrained().to(get_device())
        record = Record(curriculum=curriculum, stages=[StageRecord(name=s.name) for s in curriculum.stages])
        if checkpoint:
            record = checkpoint.record
            checkpoint.restore_network(policy)
        on_progress(record.stages)
        exam = curriculum.exam
        yardstick = sit_exam(AStarWalker(), exam.grids, exam.episodes)

        for index, (stage, progress) in enumerate(zip(curriculum.stages, record.stages, strict=True)):
            if progress.exam:
                continue
            learner = _make_learner(stage, policy)
            if checkpoint and progress.rounds:
                checkpoint.restore_optimizer(learner.optimizer)
            for number in range(len(progress.rounds), stage.rounds):
                progress.rounds.append(learner.run_round(number, _seed(curriculum, index, number)))
                if len(progress.rounds) == stage.rounds:
                    walks = sit_exam(PolicyWalker(policy.export()), exam.grids, exam.episodes)
                    progress.exam = score(walks, yardstick)
                save_checkpoint(folder / CHECKPOINT, record, policy, learner.optimizer)
                on_progress(record.stages)

        learned = record.stages[-1].exam
        assert learned is not None
        report = Report(
            policy=folder / POLICY,
            seed=curriculum.seed,
            device=policy.device.type,
            episodes=exam.episodes,
            learned=learned,
            classical=score(yardstick, yardstick),
            passed=learned.success_rate >= exam.success_rate,
            stages=record.stages,
        )
        weights = encode_weights(policy.export(), curriculum=curriculum.model_dump_json())
        write_atomically(report.policy, weights)
        write_atomically(folder / REPORT, report.model_dump_json(indent=2).encode())
        return report


def _make_learner(stage: Stage, policy: NavigationPolicy) -> Learner:
    return Imitation(stage, policy) if isinstance(stage, ImitationStage) else Reinforcement(stage, policy)


def _seed(curriculum: Curriculum, *place: int) -> int:
    # 31 bits, since each of PPO's environments adds its number to it.
    return int(np.random.SeedSequence(curriculum.seed, spawn_key=place).generate_state(1)[0]) >> 1


def _find_checkpoint(folder: Path, curriculum: Curriculum) -> Checkpoint | None:
    if not (folder / CHECKPOINT).exists():
        return None
    checkpoint = load_checkpoint(folder / CHECKPOINT)
    before, now = checkpoint.record.curriculum.model_dump(), curriculum.model_dump()
    if changed := [key for key in now if before[key] != now[key]]:
        raise BadInput(
            f"{folder} holds training with other settings ({', '.join(changed)}). "
            "Give the same curriculum and seed to go on with it, or another --out."
        )
    return checkpoint


@contextmanager
def _claim(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        strays = [path for path in folder.iterdir() if path.name != LOCK and path.suffix != ".draft"]
        if strays and not (folder / CHECKPOINT).exists():
            raise BadInput(f"{folder} is not empty, and holds no training to go on with. Give another --out.")
        lock.acquire()
    except Timeout as error:
        raise BadInput(f"Another process is training in {folder}. Wait, or give another --out.") from error
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}. Give another --out.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _one_thread() -> Iterator[None]:
    """The tensors are too small to share out, and the result should not depend on the core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

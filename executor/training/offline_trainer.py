"""Takes a policy through rounds of offline learning, going on from the folder's checkpoint."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import BaseModel
from stable_baselines3.common.utils import get_device

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from .algorithms.offline import Method, OfflineLearner, agreement
from .checkpoint import StageRecord, TrainingRecord, save_checkpoint
from .demonstrations import Transitions
from .trainer import CHECKPOINT, POLICY, REPORT, SUBJECTS, claim, find_checkpoint, one_thread

# By policy: the batch and the learning rate.
PACES = {"battle": (128, 0.001), "navigate": (32, 0.02)}


class OfflineConfig(BaseModel):
    policy: Literal["battle", "navigate"]
    method: Method
    seed: int = 0
    conservatism: float = 1.0
    learning_rate: float | None = None


class ImitationReport(BaseModel):
    format_version: Literal[1] = 1
    policy: Path
    lesson: OfflineConfig
    rounds: int
    losses: list[float]  # by round
    transitions: dict[str, int]  # by split, as is the next
    agreement: dict[str, float | None]  # with the player's choices
    players: list[str]


def make_learner(lesson: OfflineConfig, data: Transitions, policy: torch.nn.Module) -> OfflineLearner:
    batch, rate = PACES[lesson.policy]
    return OfflineLearner(
        lesson.method, policy, data, batch, lesson.learning_rate or rate, lesson.conservatism
    )


def round_seed(seed: int, number: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=(number,)).generate_state(1)[0]) >> 1


def imitate(
    lesson: OfflineConfig,
    splits: dict[str, Transitions],
    players: list[str],
    rounds: int,
    folder: Path,
    start: Path | None = None,
    on_round: Callable[[int], None] = lambda _: None,
) -> ImitationReport:
    """Learns from `splits["train"]` alone. More rounds in the same folder go on from the last."""
    subject, data = SUBJECTS[lesson.policy], splits["train"]
    weights = start and subject.form.load(start)
    settings = lesson.model_dump() | {
        "dataset": hashlib.sha256(data.actions.tobytes() + data.rewards.tobytes()).hexdigest(),
        "from": start and hashlib.sha256(start.read_bytes()).hexdigest(),
    }
    with claim(folder), one_thread():
        checkpoint = find_checkpoint(folder, subject, settings)
        torch.manual_seed(round_seed(lesson.seed, 0))
        policy = subject.policy.untrained().to(get_device())
        if weights:
            policy.adopt(weights)
        learner = make_learner(lesson, data, policy)
        record = TrainingRecord(curriculum=settings, stages=[StageRecord(name=lesson.method)])
        if checkpoint:
            record = checkpoint.record
            checkpoint.restore_network(policy)
            checkpoint.restore_optimizer(learner.optimizer)
        done = record.stages[0].rounds
        while len(done) < rounds:
            done.append(learner.run_round(len(done), round_seed(lesson.seed, len(done))))
            if not math.isfinite(done[-1]["loss"]):
                raise BadInput(f"The loss was not finite in round {len(done)}. Give a lower --learning-rate.")
            save_checkpoint(folder / CHECKPOINT, subject.form, record, policy, learner.optimizer)
            on_round(len(done))
        report = ImitationReport(
            policy=folder / POLICY,
            lesson=lesson,
            rounds=len(done),
            losses=[measures["loss"] for measures in done],
            transitions={name: len(split) for name, split in splits.items()},
            agreement={name: agreement(policy, split) for name, split in splits.items()},
            players=players,
        )
        notes = {"lesson": lesson.model_dump_json(), "players": ", ".join(players)}
        replace_file(report.policy, subject.form.encode(policy.export(), **notes))
        replace_file(folder / REPORT, report.model_dump_json(indent=2).encode())
        return report

"""`tallgrass imitate`: trains a policy on a dataset of demonstrations, by behaviour cloning or CQL."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import torch
from pydantic import BaseModel

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...bridge.io.home import without_home
from ...bridge.io.training_loop import TrainingJob, run_training
from .algorithms.cloning import BCLearner
from .algorithms.cql import CQLLearner
from .algorithms.offline import Method, OfflineLearner, agreement
from .checkpoint import StageRecord, TrainingRecord, load_checkpoint, save_checkpoint
from .demonstrations import Transitions
from .trainer import POLICY, REPORT, TASK_SPECS, derive_seed, initial_policy, one_thread

BATCH_SIZES = {"battle": 128, "navigate": 32}
LEARNING_RATES = {"battle": 0.001, "navigate": 0.02}


class OfflineConfig(BaseModel):
    """The settings of offline training."""

    policy: Literal["battle", "navigate"]
    method: Method
    seed: int = 0
    conservatism: float = 1.0  # CQL's alpha
    learning_rate: float | None = None  # by default, from LEARNING_RATES


class ImitationReport(BaseModel):
    """The result of offline training, as in report.json."""

    format_version: Literal[1] = 1
    policy: Path
    lesson: OfflineConfig  # the settings
    rounds: int
    losses: list[float]  # by round
    transitions: dict[str, int]  # by split
    agreement: dict[str, float | None]  # with the player's choices, by split
    players: list[str]


def imitate(
    config: OfflineConfig,
    splits: dict[str, Transitions],
    players: list[str],
    rounds: int,
    folder: Path,
    start: Path | None = None,
    on_round: Callable[[int], None] = lambda _: None,
) -> ImitationReport:
    """Trains on `splits["train"]` until `folder` holds this many rounds, and scores every split.

    `start` is a policy file to fine-tune.
    """
    with one_thread():
        trainer = OfflineTrainer(config, splits, players, rounds, start)
        return run_training(trainer, folder, lambda: on_round(len(trainer.metrics)))


class OfflineTrainer(TrainingJob[ImitationReport]):
    """Runs an offline learner. A step is one round."""

    def __init__(
        self,
        config: OfflineConfig,
        splits: dict[str, Transitions],
        players: list[str],
        rounds: int,
        start: Path | None,
    ) -> None:
        self._config, self._splits, self._players, self._rounds = config, splits, players, rounds
        spec, data = TASK_SPECS[config.policy], splits["train"]
        self._form = spec.form
        self._policy = initial_policy(spec, derive_seed(config.seed, 0), start and spec.form.load(start))
        self._learner = make_learner(config, data, self._policy)
        settings = config.model_dump() | {
            "dataset": hashlib.sha256(data.actions.tobytes() + data.rewards.tobytes()).hexdigest(),
            "from": start and hashlib.sha256(start.read_bytes()).hexdigest(),
        }
        self._record = TrainingRecord(curriculum=settings, stages=[StageRecord(name=config.method)])

    @property
    def metrics(self) -> list[dict[str, float]]:
        """Those of each finished round."""
        return self._record.stages[0].rounds

    def restore(self, checkpoint: Path) -> None:
        restored = load_checkpoint(checkpoint, self._form, self._record.curriculum)
        restored.restore_network(self._policy)
        restored.restore_optimizer(self._learner.optimizer)
        self._record = restored.record

    @property
    def done(self) -> bool:
        return len(self.metrics) >= self._rounds

    def step(self) -> None:
        number = len(self.metrics)
        metrics = self._learner.run_round(number, derive_seed(self._config.seed, number))
        if not math.isfinite(metrics["loss"]):
            raise BadInput(f"The loss was not finite in round {number + 1}. Give a lower --learning-rate.")
        self.metrics.append(metrics)

    def save(self, checkpoint: Path) -> None:
        save_checkpoint(checkpoint, self._form, self._record, self._policy, self._learner.optimizer)

    def finish(self, folder: Path) -> ImitationReport:
        report = ImitationReport(
            policy=folder / POLICY,
            lesson=self._config,
            rounds=len(self.metrics),
            losses=[metrics["loss"] for metrics in self.metrics],
            transitions={name: len(split) for name, split in self._splits.items()},
            agreement={name: agreement(self._policy, split) for name, split in self._splits.items()},
            players=self._players,
        )
        metadata = {"lesson": self._config.model_dump_json(), "players": ", ".join(self._players)}
        replace_file(report.policy, self._form.encode(self._policy.export(), **metadata))
        shared = report.model_copy(update={"policy": Path(without_home(report.policy))})
        replace_file(folder / REPORT, shared.model_dump_json(indent=2).encode())
        return report


def make_learner(config: OfflineConfig, data: Transitions, policy: torch.nn.Module) -> OfflineLearner:
    batch, rate = BATCH_SIZES[config.policy], config.learning_rate or LEARNING_RATES[config.policy]
    match config.method:
        case "cql":
            return CQLLearner(policy, data, batch, rate, config.conservatism)
        case "cloning":
            return BCLearner(policy, data, batch, rate)

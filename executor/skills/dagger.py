"""The skill policy's supervised stages: behaviour cloning from the expert's own play, and DAgger."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...envs.skills.environment import SubgoalEnv
from ..training.algorithms.offline import ADAM_BETAS, MASKED
from ..training.curriculum import SupervisedStage
from ..training.label_files import read_labels, write_labels
from ..training.policy_file import Weights
from .labels import LabelledPlay, SkillLabels, label_episodes
from .network import SkillNetwork
from .policies import SkillPolicy

CHUNK = 100  # episodes that one process plays in a row
MOST_LABELS = 400_000  # of a stage's latest that are trained on; with pixels, 4.6 GB
MAX_GRAD_NORM, WEIGHT_DECAY, WARM_UP = 1.0, 0.05, 30

_worker_env: SubgoalEnv | None = None  # opening a game takes longer than a chunk does


def _open_worker_env(make: Callable[[], SubgoalEnv]) -> None:
    global _worker_env
    _worker_env = make()


def _label_chunk(
    env: SubgoalEnv | None, student: Callable[[], SkillPolicy] | None, chunk: tuple[int, int]
) -> LabelledPlay:
    """A worker process gets no `env`, and uses its own."""
    env = env or _worker_env
    assert env is not None
    return label_episodes(env, student and student(), *chunk)


def _has_bfloat16(device: str) -> bool:
    """Where the processor has it, an update takes a third less time. Elsewhere it would take far more."""
    return device == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class SkillLearner:
    """A `Learner` that fits the expert's labels of all of its stage's rounds, which it keeps in `folder`.

    With `student`, which makes a policy of weights, the policy plays: DAgger. Otherwise the expert plays.
    """

    def __init__(
        self,
        stage: SupervisedStage[Any],
        policy: SkillNetwork,
        make_env: Callable[[], SubgoalEnv],
        student: Callable[[Weights], SkillPolicy] | None,
        folder: Path,
        workers: int,
        resources: ExitStack,
    ) -> None:
        self._stage, self._policy, self._student, self._folder = stage, policy, student, folder
        self._rounds: list[SkillLabels] = []
        self.optimizer = torch.optim.AdamW(policy.parameters(), betas=ADAM_BETAS, weight_decay=WEIGHT_DECAY)
        if workers == 1:
            self._env, self._map = resources.enter_context(make_env()), map
        else:
            spawn = multiprocessing.get_context("spawn")
            pool = ProcessPoolExecutor(workers, spawn, _open_worker_env, (make_env,))
            resources.callback(pool.shutdown, cancel_futures=True)
            self._env, self._map = None, pool.map

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        stage, rng, total = self._stage, np.random.default_rng(seed), 0.0
        for earlier in range(len(self._rounds), number):
            self._rounds.append(read_labels(SkillLabels, self._folder, earlier))
            self._kept_sizes()  # so that resuming takes no more memory than training did
        fresh, successes, actions = self._collect(seed)
        write_labels(fresh, self._folder, number)
        self._rounds.append(fresh)
        sizes = self._kept_sizes()
        self._policy.set_training_mode(True)
        for update in range(stage.updates):
            warm_up = min(1, (update + 1) / WARM_UP)
            self.optimizer.param_groups[0]["lr"] = stage.rate_after(update / stage.updates) * warm_up
            total += self._update(self._batch(rng.multinomial(stage.batch, sizes / sizes.sum()), rng))
        return {
            "loss": total / stage.updates,
            "labels": int(sizes.sum()),
            "actions": actions,
            "success_rate": sum(successes) / max(1, len(successes)),
        }

    def _collect(self, seed: int) -> LabelledPlay:
        student = self._student and partial(self._student, self._policy.export())
        episodes = self._stage.episodes
        chunks = [(min(CHUNK, episodes - first), seed + first) for first in range(0, episodes, CHUNK)]
        played = self._map(partial(_label_chunk, self._env, student), chunks)
        labels, successes, actions = zip(*played, strict=True)
        columns = map(np.concatenate, zip(*labels, strict=True))
        return LabelledPlay(SkillLabels(*columns), list(chain(*successes)), sum(actions))

    def _kept_sizes(self) -> Any:
        """Each round's count of labels, after dropping the oldest rounds that pass MOST_LABELS."""
        for at, labels in enumerate(self._rounds[:-1]):
            if sum(len(one.best) for one in self._rounds[at:]) > MOST_LABELS:
                self._rounds[at] = SkillLabels(*(column[:0].copy() for column in labels))
        return np.array([len(one.best) for one in self._rounds])

    def _batch(self, counts: Any, rng: np.random.Generator) -> dict[str, torch.Tensor]:
        picks = [
            (one, rng.integers(len(one.best), size=count))
            for one, count in zip(self._rounds, counts, strict=True)
            if count
        ]
        columns = (
            np.concatenate([one[column][rows] for one, rows in picks])
            for column in range(len(SkillLabels._fields))
        )
        return {
            key: torch.from_numpy(one).to(self._policy.device)
            for key, one in zip(SkillLabels._fields, columns, strict=True)
        }

    def _update(self, batch: dict[str, torch.Tensor]) -> float:
        """One step on the negative log of the chance of taking any best action."""
        best = batch.pop("best")
        with torch.autocast(
            device := self._policy.device.type, torch.bfloat16, enabled=_has_bfloat16(device)
        ):
            logits = self._policy.logits(batch)
        log_probs = logits.float().log_softmax(1)
        loss = -log_probs.masked_fill(~best, MASKED).logsumexp(1).mean()
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._policy.parameters(), MAX_GRAD_NORM)
        self.optimizer.step()
        return loss.item()

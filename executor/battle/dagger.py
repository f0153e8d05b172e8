"""The battle policy's DAgger stage: the policy plays, and search labels the turns that it reaches.

A label is the value of every legal action, not only the best one. Each is noisy, but the loss is linear in
them, so the noise averages out over the dataset.
"""

import io
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import mse_loss

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...envs.battle.actions import ACTIONS
from ...envs.battle.environment import BattleSimEnv
from ..training.algorithms.offline import ADAM_BETAS, MASKED, gradient_step
from ..training.curriculum import DAggerStage
from ..training.policy_file import Weights
from ..training.samplers import TaskSampler
from .architecture import forward
from .network import BattlePolicy
from .search import TurnSearch

CRITIC_WEIGHT = 0.25
MAX_LABELS = 12  # of one battle
LATER_TURNS = 0.2  # the share that is labelled of the turns after a pair's first, which are much alike
LEAST_SPREAD = 0.05  # of a turn's values; dividing by it lets easy battles teach thrift
TEMPERATURE = 0.05


class Labels(NamedTuple):
    """Labelled turns, as columns."""

    observations: NDArray[Any]
    values: NDArray[Any]  # by action; NaN for one that is not legal
    returns: NDArray[Any]  # the environment's, from that turn on


def label_battle(weights: Weights, sampler: TaskSampler, nodes: int, seed: int) -> Labels:
    """Plays one battle with the policy, and labels some of its turns."""
    env, rng = BattleSimEnv(draw=sampler, effects=True), np.random.default_rng(seed)
    observation, _ = env.reset(seed=seed)
    goal, rules, turns, rewards, ended, met = env.scenario.goal, env.scenario.rules, [], [], False, None
    while not ended:
        now, legal, values = env.arena.snapshot, list(env.choices), np.full(ACTIONS, np.nan)
        assert now.battle is not None
        scores = forward(np, weights, observation[None])[0][0] + rng.gumbel(size=ACTIONS)
        pair = now.battle.member, len(now.battle.reserves), now.mode
        if len(legal) > 1 and len(turns) < MAX_LABELS and (pair != met or rng.random() < LATER_TURNS):
            found = TurnSearch(now, goal, env.choices, rules, False, seed + len(rewards)).values(nodes)
            values[list(found)] = list(found.values())
            turns.append((observation, values, len(rewards)))
        met = pair
        observation, reward, over, out_of_time, _ = env.step(max(legal, key=scores.item))
        rewards.append(reward)
        ended = over or out_of_time
    returns = list(accumulate(reversed(rewards)))[::-1]
    return Labels(
        np.array([turn[0] for turn in turns], np.float16).reshape(len(turns), len(observation)),
        np.array([turn[1] for turn in turns], np.float32).reshape(len(turns), ACTIONS),
        np.array([returns[turn[2]] for turn in turns], np.float32),
    )


def _read(path: Path) -> Labels:
    try:
        with np.load(path) as file:
            return Labels(**file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise BadInput(
            f"The labels in {path} are missing or damaged ({error}). Give another --out."
        ) from error


class BattleDAggerLearner:
    """A `Learner` for a `dagger` stage. It keeps each round's labels in `folder`, and trains on them all."""

    def __init__(
        self, stage: DAggerStage[Any], policy: BattlePolicy, sampler: TaskSampler, folder: Path, workers: int
    ) -> None:
        self._stage, self._policy, self._sampler = stage, policy, sampler
        self._folder, self._workers, self._rounds = folder, workers, list[Labels]()
        self.optimizer = torch.optim.AdamW(policy.parameters(), betas=ADAM_BETAS, weight_decay=0.05)

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        stage, rng, device, total = self._stage, np.random.default_rng(seed), self._policy.device, 0.0
        self._folder.mkdir(parents=True, exist_ok=True)
        self._rounds += [
            _read(self._folder / f"{earlier}.npz") for earlier in range(len(self._rounds), number)
        ]
        self._rounds.append(fresh := self._collect(seed))
        np.savez_compressed(packed := io.BytesIO(), **fresh._asdict())
        replace_file(self._folder / f"{number}.npz", packed.getvalue())
        columns = [
            torch.from_numpy(np.concatenate(one)).to(device) for one in zip(*self._rounds, strict=True)
        ]
        for update in range(stage.updates if len(columns[0]) else 0):
            self.optimizer.param_groups[0]["lr"] = stage.rate_at(number, update)
            batch = torch.tensor(rng.integers(len(columns[0]), size=stage.batch), device=device)
            total += gradient_step(self.optimizer, self.loss(*(one[batch].float() for one in columns)))
        return {"loss": total / stage.updates, "labels": len(columns[0])}

    def loss(self, observations: Tensor, values: Tensor, returns: Tensor) -> Tensor:
        """The policy's expected regret less an entropy bonus, and the critic's error."""
        features, legal = self._policy.features_extractor(observations), ~values.isnan()
        log_probs = self._policy.action_net(features).masked_fill(~legal, MASKED).log_softmax(1)
        regrets = (values.nan_to_num(MASKED).amax(1, keepdim=True) - values).nan_to_num(0.0)
        spread = regrets.sum(1, keepdim=True) / legal.sum(1, keepdim=True) + LEAST_SPREAD
        costs = regrets / spread.sqrt() + TEMPERATURE * log_probs * legal
        critic = mse_loss(self._policy.value_net(features)[:, 0], returns)
        return (log_probs.exp() * costs).sum(1).mean() + CRITIC_WEIGHT * critic

    def _collect(self, seed: int) -> Labels:
        play = partial(label_battle, self._policy.export(), self._sampler, self._stage.nodes)
        seeds = range(seed, seed + self._stage.episodes)
        if self._workers == 1:
            battles = list(map(play, seeds))
        else:
            with ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn")) as pool:
                battles = list(pool.map(play, seeds, chunksize=16))
        return Labels(*map(np.concatenate, zip(*battles, strict=True)))

"""The battle policy's DAgger stage: the policy plays, and search labels the turns that it reaches.

Search's label is the value of each of several actions, not only the best one. Each is noisy, but the loss is
linear in them, so the noise averages out. Search is slow, so it is spent where it teaches most: on the
policy's likelier actions, in battles that could go either way. Every turn also gets the action of search's
rollout policy, which the network follows where the values do not say otherwise.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...bridge.io.errors import BadInput
from ...envs.battle.actions import ACTIONS
from ...envs.battle.environment import BattleSimEnv
from ..training.algorithms.cloning import nll_terms
from ..training.algorithms.offline import ADAM_BETAS, MASKED, gradient_step
from ..training.curriculum import DAggerStage
from ..training.label_files import read_labels, write_labels
from ..training.policy_file import Weights
from ..training.samplers import TaskSampler
from .architecture import forward
from .network import BattlePolicy
from .search import TurnSearch

CRITIC_WEIGHT = 0.03
MAX_SEARCHES = 14  # in one battle
LATER_TURNS = 0.4  # the share that is searched of the turns after a pair's first, which are much alike
CANDIDATES = 4  # the actions that are drawn from the policy for a label, beside the rollout policy's
CANDIDATE_TEMPERATURE = 2.0
PILOT_ROLLOUTS, PILOT_TURNS = 6, 5  # that tell whether a battle is contested, and the turns between two such
UNCONTESTED = 0.12  # the share that is played on of the fights to win that are not; they teach thrift
LEAST_SPREAD = 0.05  # of a turn's values; dividing by it lets easy battles teach thrift
TEMPERATURE = 0.04
PRIOR_WEIGHT = 0.025  # of the rollout policy's actions
MAX_TURNS = 30  # the rest of a longer battle is the same few turns again


class Labels(NamedTuple):
    """Labelled turns, as columns."""

    observations: NDArray[Any]
    masks: NDArray[Any]
    values: NDArray[Any]  # by action; NaN for one that search did not try
    actions: NDArray[Any]  # the rollout policy's; -1 if no action stands for its choice
    returns: NDArray[Any]  # the environment's, from that turn on; NaN if the battle was cut short


def label_battle(weights: Weights, sampler: TaskSampler, nodes: int, seed: int) -> list[tuple[Any, ...]]:
    """Plays one battle with the policy. Returns a row of `Labels` for each turn with a choice."""
    env, rng = BattleSimEnv(draw=sampler, effects=True), np.random.default_rng(seed)
    observation, _ = env.reset(seed=seed)
    goal, rules, turns, rewards, ended = env.scenario.goal, env.scenario.rules, {}, [], False
    met, searches, kept = None, 0, goal != "win" or rng.random() < UNCONTESTED
    while not ended and len(rewards) < MAX_TURNS:
        now, offered, values = env.arena.snapshot, env.choices, np.full(ACTIONS, np.nan, np.float32)
        assert now.battle is not None
        pair, turn = (now.battle.member, len(now.battle.reserves), now.mode), len(rewards)
        search = TurnSearch(now, goal, offered, rules, seed * MAX_TURNS + turn)
        if not kept and turn % PILOT_TURNS == 0 and not search.is_contested(PILOT_ROLLOUTS):
            break
        logits = forward(np, weights, observation[None])[0][0]
        if len(offered) > 1:
            usual = search.default_action()
            if searches < MAX_SEARCHES and (pair != met or rng.random() < LATER_TURNS):
                scores = logits / CANDIDATE_TEMPERATURE + rng.gumbel(size=ACTIONS)
                candidates = sorted(offered, key=scores.item)[-CANDIDATES:]
                found = search.values(candidates if usual is None else [*candidates, usual], nodes)
                values[list(found)], searches = list(found.values()), searches + 1
            row = observation.astype(np.float16), env.action_masks(), values, -1 if usual is None else usual
            turns[turn] = row
        scores = logits + rng.gumbel(size=ACTIONS)
        observation, reward, over, out_of_time, _ = env.step(max(offered, key=scores.item))
        rewards.append(reward)
        met, ended = pair, over or out_of_time
    returns = list(accumulate(reversed(rewards), initial=0.0 if ended else np.nan))[::-1]
    return [(*row, np.float32(returns[turn])) for turn, row in turns.items()]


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
        self._rounds += [read_labels(Labels, self._folder, one) for one in range(len(self._rounds), number)]
        self._rounds.append(self._collect(seed))
        write_labels(self._rounds[-1], self._folder, number)
        columns = [
            torch.from_numpy(np.concatenate(one)).to(device) for one in zip(*self._rounds, strict=True)
        ]
        for update in range(stage.updates):
            self.optimizer.param_groups[0]["lr"] = stage.rate_at(number, update)
            batch = torch.tensor(rng.integers(len(columns[0]), size=stage.batch), device=device)
            total += gradient_step(self.optimizer, self.loss(*(one[batch] for one in columns)))
        return {"loss": total / stage.updates, "labels": len(columns[0])}

    def loss(
        self, observations: Tensor, legal: Tensor, values: Tensor, actions: Tensor, returns: Tensor
    ) -> Tensor:
        """Expected regret less an entropy bonus, cloning of the rollout policy, and the critic's error."""
        features = self._policy.features_extractor(observations.float())
        logits = self._policy.action_net(features).masked_fill(~legal, MASKED)
        tried = ~values.isnan()
        log_probs, counts = logits.masked_fill(~tried, MASKED).log_softmax(1), tried.sum(1, keepdim=True)
        regrets = (values.nan_to_num(MASKED).amax(1, keepdim=True) - values).nan_to_num(0.0)
        spread = regrets.sum(1, keepdim=True) / counts.clamp(min=1) + LEAST_SPREAD
        costs = log_probs.exp() * (regrets / spread.sqrt() + TEMPERATURE * log_probs) * tried
        regret = costs.sum() / counts.count_nonzero().clamp(min=1)
        cloning = (nll_terms(logits, actions.clamp(min=0), legal)[0] * (actions >= 0)).mean()
        critic = (
            (self._policy.value_net(features)[:, 0] - returns.nan_to_num()) ** 2 * ~returns.isnan()
        ).mean()
        return regret + PRIOR_WEIGHT * cloning + CRITIC_WEIGHT * critic

    def _collect(self, seed: int) -> Labels:
        play = partial(label_battle, self._policy.export(), self._sampler, self._stage.nodes)
        seeds = range(seed, seed + self._stage.episodes)
        if self._workers == 1:
            battles = list(map(play, seeds))
        else:
            with ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn")) as pool:
                battles = list(pool.map(play, seeds, chunksize=16))
        if not (rows := [row for battle in battles for row in battle]):
            raise BadInput(f"No battle of the stage {self._stage.name!r} offers a choice. Give other tasks.")
        return Labels(*map(np.array, zip(*rows, strict=True)))

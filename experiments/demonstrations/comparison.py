"""`tallgrass compare-learning`: PPO, cloning, CQL and cloning+PPO on equal CPU time, on held-out battles."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, Literal

import torch
from pydantic import BaseModel, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.snapshot import BattleAction
from ...envs.battle.environment import BattleSimEnv, Step
from ...envs.battle.scenarios import BattleSettings, GameOpponents, ScenarioSampler
from ...envs.emulator.machine import Emulator
from ...executor.battle.evaluation import fight
from ...executor.battle.task import BATTLE
from ...executor.training.algorithms.offline import Method
from ...executor.training.algorithms.ppo import PPOLearner
from ...executor.training.curriculum import RewardStage
from ...executor.training.demonstrations import Transitions
from ...executor.training.offline_trainer import OfflineConfig, make_learner
from ...executor.training.policy_file import Weights
from ...executor.training.samplers import TaskSampler
from ...executor.training.scores import FIRST_EXAM_SEED
from ...executor.training.sharded_env import ShardedVectorEnv
from ...executor.training.task import Learner
from ...executor.training.trainer import derive_seed, one_thread
from ...games.cartridge import Cartridge, load_cartridge
from ..run.folder import RunFolder
from .storage import read_splits

BATTLES = BattleSettings(goals=("win",), levels=(0.7, 1.1), party=(2, 6), wild=0)
EXAM_WORLDS = range(1000, 1010)  # of the bundled game
CLONING_SHARE = 0.25  # of the time of cloning followed by PPO
# The shipped curriculum's rates, in rounds short enough to stop on time.
PPO = RewardStage(name="ppo", rounds=1, envs=16, steps=64, learning_rate=7e-4, gae_lambda=0.6, entropy=0.008)


class ExamScore(BaseModel):
    """A policy's score on one set of held-out battles."""

    wins: float  # the share of battles
    deaths: float  # the mean number of faints in a battle


class ComparisonTrial(BaseModel):
    """The result of one method (`arm`) with one dataset and seed."""

    arm: str
    demonstrations: str | None
    seed: int
    seconds: float
    exams: dict[str, ExamScore]

    @property
    def label(self) -> str:
        source = self.demonstrations or "no demonstrations"
        return f"{self.arm}, {source}, seed {self.seed}: {self.seconds:.1f} s"


class ComparisonConfig(BaseModel):
    """The options of a comparison. Resuming one needs the same."""

    datasets: list[Path]
    cartridge: Path | None = None
    seconds: float
    battles: int


class ComparisonResults(BaseModel):
    """trials.json: the options, and the trials that are done."""

    format_version: Literal[1] = 1
    terms: ComparisonConfig
    trials: list[ComparisonTrial] = []


class _CountingEnv(BattleSimEnv):
    """BattleSim-v0 with a count of the party's faints over all episodes."""

    deaths = 0

    def play(self, action: BattleAction | None) -> Step:
        before, step = self.arena.snapshot.party, super().play(action)
        self.deaths += sum(
            was.hp > now.hp == 0 for was, now in zip(before, self.arena.snapshot.party, strict=False)
        )
        return step


def exam_samplers(cartridge: Path | None) -> dict[str, list[TaskSampler]]:
    """Samplers of held-out battles by game: other worlds of the bundled one, and a cartridge's test split."""

    def trainers(loaded: Cartridge, split: Any) -> TaskSampler:
        with closing(Emulator(loaded.image)) as emulator:
            return ScenarioSampler(
                GameOpponents(loaded.adapter.make_game(loaded.image, emulator, 0), split), BATTLES
            )

    worlds = [load_cartridge(None, world) for world in EXAM_WORLDS]
    samplers = {worlds[0].adapter.name: [trainers(world, "all") for world in worlds]}
    if cartridge:
        loaded = load_cartridge(cartridge)
        samplers[loaded.adapter.name] = [trainers(loaded, "test")]
    return samplers


def score_policy(
    weights: Weights | None, samplers: Mapping[str, list[TaskSampler]], battles: int
) -> dict[str, ExamScore]:
    """Scores a policy on each game's held-out battles. With no weights, it scores the rule-based battler."""
    scores = {}
    for name, game_samplers in samplers.items():
        envs = [_CountingEnv(draw=draw) for draw in game_samplers]
        wins = mean(
            fight(weights, envs[at % len(envs)], FIRST_EXAM_SEED + at).succeeded for at in range(battles)
        )
        scores[name] = ExamScore(wins=wins, deaths=sum(env.deaths for env in envs) / battles)
    return scores


def compare(
    config: ComparisonConfig, seeds: range, out: Path, on_trial: Callable[[ComparisonTrial], None]
) -> list[ComparisonTrial]:
    """Trains and scores every arm for each seed, skipping the trials that `out` already holds.

    The arms `rules` and `untrained` are baselines.
    """
    datasets = {str(path): read_splits(path, "battle")[0]["train"] for path in config.datasets}
    samplers, folder, path = exam_samplers(config.cartridge), RunFolder(out), out / "trials.json"
    arms: list[tuple[str, str | None]] = [("untrained", None), ("ppo", None)]
    arms += [(arm, name) for name in datasets for arm in ("cloning", "cql", "cloning+ppo")]
    wanted = [("rules", None, 0), *((arm, name, seed) for seed in seeds for arm, name in arms)]
    with folder.locked(), one_thread():
        results = _earlier_results(path, config)
        for arm, name, seed in wanted:
            if any((one.arm, one.demonstrations, one.seed) == (arm, name, seed) for one in results.trials):
                continue
            data = datasets.get(name or "")
            weights, spent = (None, 0.0) if arm == "rules" else _train(arm, data, seed, config.seconds)
            exams = score_policy(weights, samplers, config.battles)
            results.trials.append(
                ComparisonTrial(arm=arm, demonstrations=name, seed=seed, seconds=spent, exams=exams)
            )
            folder.write(path, results.model_dump_json(indent=2).encode())
            on_trial(results.trials[-1])
    return results.trials


def tabulate(trials: list[ComparisonTrial]) -> Iterator[str]:
    """The lines of a Markdown table. Each cell has the mean over seeds, and then each seed."""
    exams = list(trials[0].exams)
    heads = [
        "arm",
        "demonstrations",
        *(f"{exam}: {mark}" for exam in exams for mark in ("wins, %", "deaths")),
    ]
    yield f"| {' | '.join(heads)} |"
    yield "|---" * len(heads) + "|"
    for arm, name in dict.fromkeys((trial.arm, trial.demonstrations) for trial in trials):
        cells = [arm, name or ""]
        seeds = [one for one in trials if (one.arm, one.demonstrations) == (arm, name)]
        for exam in exams:
            scores = [one.exams[exam] for one in seeds]
            for values, digits in (
                ([100 * one.wins for one in scores], 1),
                ([one.deaths for one in scores], 2),
            ):
                each = ", ".join(f"{value:.{digits}f}" for value in values)
                cells.append(f"{mean(values):.{digits}f} ({each})" if len(values) > 1 else each)
        yield f"| {' | '.join(cells)} |"


def _earlier_results(path: Path, config: ComparisonConfig) -> ComparisonResults:
    try:
        results = (
            ComparisonResults.model_validate_json(path.read_bytes())
            if path.exists()
            else ComparisonResults(terms=config)
        )
    except ValidationError:
        raise BadInput(f"{path} is damaged, or of another version. Give another --out.") from None
    if results.terms != config:
        raise BadInput(f"{path} holds a comparison on other terms. Give the same options, or another --out.")
    return results


def _train(arm: str, data: Transitions | None, seed: int, seconds: float) -> tuple[Weights, float]:
    torch.manual_seed(derive_seed(seed, 0))
    policy, began = BATTLE.untrained(), time.process_time()

    def learn(learner: Learner, share: float) -> None:
        number = 0
        while time.process_time() - began < share * seconds:
            learner.run_round(number, derive_seed(seed, number))
            number += 1

    if data is not None:
        method: Method = "cql" if arm == "cql" else "cloning"
        learner = make_learner(OfflineConfig(policy="battle", method=method), data, policy)
        learn(learner, CLONING_SHARE if arm == "cloning+ppo" else 1)
    if arm.endswith("ppo"):
        make = partial(BATTLE.environment, draw=BATTLE.tasks(BATTLES, False))
        with closing(ShardedVectorEnv(make, PPO.envs, 1)) as env:
            learn(PPOLearner(PPO, policy, env, **BATTLE.ppo), 1)
    return policy.export(), time.process_time() - began

"""`tallgrass evaluate battle`: a policy and search against the rules, on the same emulator battles."""

from collections.abc import Callable
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ...bridge.game import Game
from ...envs.battle.cartridge_arena import CartridgeArena
from ...envs.battle.environment import BattleSimEnv
from ...envs.battle.scenarios import BattleSettings, GameOpponents, ScenarioSampler
from ...envs.start_state_cache import Split
from ...executor.battle.architecture import FORM
from ...executor.battle.evaluation import fight
from ...executor.training.scores import success_rate
from ..environments import make_battle
from .intervals import Estimate, Rate, difference, rate

BANDS = tuple(pairwise(tenths / 10 for tenths in range(4, 13)))  # the party's level over the foes'
CONTESTED = (0.45, 0.75)  # inside 40-80%, since the simulator is not quite the game
PARTY = (2, 6)
CATCHING = BattleSettings(goals=("catch",), levels=(0.9, 1.5), party=PARTY)


class PairedRates(BaseModel):
    """The success of the policy (`learned`), the rules (`classical`) and search, on the same battles."""

    episodes: int
    learned: Rate
    classical: Rate
    difference: Estimate  # learned minus classical
    search: Rate | None = None  # None if it was left out
    search_difference: Estimate | None = None  # search minus classical


class LevelBand(PairedRates):
    """The results in one range of the party's level over the foes'."""

    levels: tuple[float, float]


class BattleEvaluation(PairedRates):
    """The report. The inherited fields cover all trainer battles; `bands` splits them by level."""

    format_version: int = 1
    game: str
    seed: int
    split: Split
    trainers: int
    bands: list[LevelBand]
    catching: PairedRates


def catching_episodes(episodes: int) -> int:
    """How many catching episodes go with this many trainer battles: a third, rounded up."""
    return -(-episodes // 3)


def evaluate_battler(
    cartridge: Path | None,
    policy: Path | str,  # a policy file, or a user's MODULE:CLASS
    episodes: int,
    seed: int,
    split: Split,
    on_episode: Callable[[], None] = lambda: None,
    calibration: int = 150,
    search: bool = True,
) -> BattleEvaluation:
    """Plays each scenario with the policy, the rules and search, from the same seed.

    `calibration` is the number of simulated battles for each level band, in `contested_bands`.
    """
    weights, trainers = policy if isinstance(policy, str) else FORM.load(policy), set()
    battlers = [weights, "rules", "search"] if search else [weights, "rules"]
    with closing(make_battle(cartridge, seed, split)) as env:
        assert isinstance(env.arena, CartridgeArena)
        game = env.arena.session.game
        opponents, bands = GameOpponents(game, split), contested_bands(game, calibration)

        def contest(settings: BattleSettings, episode: int) -> list[bool]:
            episode_seed = (seed + 1 << 32) + episode
            scenario = ScenarioSampler(opponents, settings)(np.random.default_rng([episode_seed, 1]))
            successes = [fight(battler, env, episode_seed, scenario).succeeded for battler in battlers]
            trainers.add(scenario.trainer)
            on_episode()
            return successes

        matches = [contest(_matches(bands[episode % len(bands)]), episode) for episode in range(episodes)]
        catches = [contest(CATCHING, episodes + episode) for episode in range(catching_episodes(episodes))]
    return BattleEvaluation(
        **dict(_compare(matches)),
        game=game.name,
        seed=seed,
        split=split,
        trainers=len(trainers - {None}),
        bands=[
            LevelBand(**dict(_compare(matches[first :: len(bands)])), levels=levels)
            for first, levels in enumerate(bands[:episodes])
        ],
        catching=_compare(catches),
    )


def contested_bands(game: Game, battles: int) -> list[tuple[float, float]]:
    """The level bands in which the rules win 45-75% of battles, or else the nearest band.

    They are measured with the rules alone, in the simulator and on the train split, so that no result of the
    evaluation influences which battles it has.
    """
    opponents, rates = GameOpponents(game, "train"), {}
    for band in BANDS:
        env = BattleSimEnv(draw=ScenarioSampler(opponents, _matches(band)))
        rates[band] = success_rate([fight(None, env, seed) for seed in range(battles)])
    contested = [band for band in BANDS if CONTESTED[0] <= rates[band] <= CONTESTED[1]]
    return contested or [min(BANDS, key=lambda band: abs(rates[band] - sum(CONTESTED) / 2))]


def _matches(levels: tuple[float, float]) -> BattleSettings:
    return BattleSettings(goals=("win",), levels=levels, party=PARTY, wild=0)


def _compare(contests: list[list[bool]]) -> PairedRates:
    learned, classical, *search = zip(*contests, strict=True)
    return PairedRates(
        episodes=len(contests),
        learned=rate(learned),
        classical=rate(classical),
        difference=difference(learned, classical),
        search=rate(search[0]) if search else None,
        search_difference=difference(search[0], classical) if search else None,
    )

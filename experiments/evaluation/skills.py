"""`tallgrass evaluate skills`: a skill policy against random buttons and the expert, skill by skill."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from ...envs.skills.environment import SubgoalEnv
from ...envs.skills.goals import KINDS
from ...envs.skills.settings import SkillSettings
from ...envs.start_state_cache import Split
from ...executor.skills.evaluation import play_episode
from ...executor.skills.policies import RandomButtons, SkillPolicy, make_skill_policy
from ...executor.training.samplers import ListSampler
from ...executor.training.scores import FIRST_EXAM_SEED, EpisodeResult
from ..skill_games import SkillGames
from .intervals import rate

WORLDS, FIRST_WORLD = (
    5,
    1_000_000,
)  # of the bundled game, for each seed; no shipped curriculum has any of them


class SkillScores(BaseModel):
    """One policy's results."""

    success_rate: float  # the mean over skills
    by_skill: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # Wilson's, 95%
    actions: dict[str, float]  # the mean in an episode


class SkillEvaluation(BaseModel):
    """The report."""

    format_version: int = 1
    game: str
    seed: int
    split: Split
    worlds: tuple[int, ...]  # of the bundled game
    episodes: int  # of each skill
    learned: SkillScores
    random: SkillScores
    expert: SkillScores


def evaluate_skills(
    cartridge: Path | None,
    policy: str,  # pixels, a policy file or a user's MODULE:CLASS
    episodes: int,
    seed: int,
    split: Split,
    on_episode: Callable[[], None] = lambda: None,
) -> SkillEvaluation:
    """Plays the same episodes of each skill with the policy, random buttons and the expert."""
    worlds = tuple((FIRST_WORLD + WORLDS * seed + number) % (1 << 32) for number in range(WORLDS))
    settings = SkillSettings(cartridge=cartridge, worlds=worlds, split=split)
    policies = {"learned": make_skill_policy(policy, seed), "random": RandomButtons(), "expert": None}
    results: dict[str, dict[str, list[EpisodeResult]]] = {name: {} for name in policies}
    with closing(SkillGames()) as games:
        game = games.open(settings, worlds[0]).session.game.name

        def play(player: SkillPolicy | None, only: SkillSettings, episode: int) -> EpisodeResult:
            env = SubgoalEnv(games, ListSampler([only]), player.observation if player else "pixels")
            return play_episode(player, env, FIRST_EXAM_SEED + (seed << 20) + episode)

        for kind in KINDS:
            only = settings.model_copy(update={"goals": (kind,)})
            for episode in range(episodes):
                for name, player in policies.items():
                    results[name].setdefault(kind, []).append(play(player, only, episode))
                on_episode()
    scores = {name: _scores(by_skill) for name, by_skill in results.items()}
    about = {
        "game": game,
        "seed": seed,
        "split": split,
        "worlds": () if cartridge else worlds,
        "episodes": episodes,
    }
    return SkillEvaluation.model_validate(about | scores)


def _scores(results: dict[str, list[EpisodeResult]]) -> SkillScores:
    rates = {skill: rate([one.succeeded for one in episodes]) for skill, episodes in results.items()}
    return SkillScores(
        success_rate=fmean(one.success_rate for one in rates.values()),
        by_skill={skill: one.success_rate for skill, one in rates.items()},
        intervals={skill: one.interval for skill, one in rates.items()},
        actions={skill: fmean(one.cost for one in episodes) for skill, episodes in results.items()},
    )

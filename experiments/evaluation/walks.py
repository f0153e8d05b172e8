"""`tallgrass evaluate navigate`: a policy against three baselines, on the same goals and with no fallback."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel

from ...envs.navigation.navigate_env import NavigateEnv
from ...envs.navigation.observation import WAIT
from ...envs.start_state_cache import Split
from ...executor.navigation.walkers import (
    AStarWalker,
    GreedyWalker,
    PlainAStarWalker,
    PolicyWalker,
    UserWalker,
    Walker,
)
from ...executor.navigation.weights import load_weights
from ..environments import make_navigate
from .intervals import Estimate, Rate, rate, ratio


class WalkerScore(Rate):
    """One walker's success rate, and its totals over the goals that both it and the policy reached."""

    steps: int  # waits and bumps count
    frames: int
    battles: int
    grass_steps: int
    learned_steps_ratio: Estimate | None  # the learned walker's over this one's
    learned_frames_ratio: Estimate | None


class WalkEvaluation(BaseModel):
    """The report: the policy (`learned`), A* (`classical`), A* that ignores grass (`plain`) and `greedy`."""

    format_version: int = 1
    game: str
    seed: int
    split: Split
    episodes: int
    areas: int
    with_people: int  # of the learned walker's episodes: those with someone in the window
    with_ledges: int
    learned: WalkerScore
    classical: WalkerScore
    plain: WalkerScore
    greedy: WalkerScore


def evaluate_walker(
    cartridge: Path | None,
    policy: Path | str,  # a policy file, or a user's MODULE:CLASS
    episodes: int,
    seed: int,
    split: Split,
    on_episode: Callable[[], None] = lambda: None,
    until: str = "champion",
) -> WalkEvaluation:
    """Plays the same episodes of Navigate-v0 with the policy and with each baseline."""
    walkers: dict[str, Walker] = {
        "learned": UserWalker(policy, seed)
        if isinstance(policy, str)
        else PolicyWalker(load_weights(policy)),
        "classical": AStarWalker(),
        "plain": PlainAStarWalker(),
        "greedy": GreedyWalker(),
    }
    walks, areas = {name: list[Counter[str]]() for name in walkers}, set()
    with closing(make_navigate(cartridge, seed, split, until=until)) as env:
        for episode in range(episodes):
            for name, walker in walkers.items():
                walks[name].append(walk(walker, env, (seed + 1 << 32) + episode))
            areas.add(env.goal.area)
            on_episode()
    learned = walks["learned"]
    return WalkEvaluation.model_validate(
        {name: _score(its, learned) for name, its in walks.items()}
        | {f"with_{what}": sum(bool(one[what]) for one in learned) for what in ("people", "ledges")}
        | {
            "game": env.session.game.name,
            "seed": seed,
            "split": split,
            "episodes": episodes,
            "areas": len(areas),
        }
    )


def walk(walker: Walker, env: NavigateEnv, seed: int) -> Counter[str]:
    """Plays one episode, and returns its totals."""
    env.reset(seed=seed)
    totals = Counter[str]()
    while True:
        move = walker.choose(env.view)
        observation, _, over, out_of_time, info = env.step(WAIT if move is None else move)
        ledges, people = observation["terrain"][2:6].any(), env.view.people.any()
        totals.update(steps=1, frames=info["frames"], battles=info["battles"], arrived=info["is_success"])
        totals.update(grass_steps=info["cost"] - info["hopped"] > 1, ledges=int(ledges), people=int(people))
        if over or out_of_time:
            return totals


def _score(walks: list[Counter[str]], learned: list[Counter[str]]) -> WalkerScore:
    pairs = [
        (ours, its) for ours, its in zip(learned, walks, strict=True) if ours["arrived"] and its["arrived"]
    ]
    totals = {key: sum(its[key] for _, its in pairs) for key in ("steps", "frames", "battles", "grass_steps")}
    ratios = {
        f"learned_{key}_ratio": ratio([ours[key] for ours, _ in pairs], [its[key] for _, its in pairs])
        for key in ("steps", "frames")
    }
    return WalkerScore.model_validate(dict(rate([bool(one["arrived"]) for one in walks])) | totals | ratios)

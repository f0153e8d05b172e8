"""Playing episodes of Subgoal-v0 with a policy, or with the expert."""

from ...envs.skills.environment import SubgoalEnv
from ..training.scores import EpisodeResult
from .policies import SkillPolicy

MOST_INTERRUPTIONS = 20  # in a row; then the episode counts as failed


def play_episode(policy: SkillPolicy | None, env: SubgoalEnv, seed: int) -> EpisodeResult:
    """Plays the seed's episode. If the game interrupts it, the next one takes its place."""
    actions = 0
    for attempt in range(MOST_INTERRUPTIONS):
        (observation, _), actions = env.reset(seed=None if attempt else seed), 0
        while not env.episode.ending:
            action = (
                policy.act(observation, seed << 16 | attempt << 10 | actions)
                if policy
                else env.expert_actions()[0]
            )
            observation, actions = env.step(action)[0], actions + 1
        if env.episode.ending != "interrupted":
            break
    return EpisodeResult(env.episode.ending == "done", actions)

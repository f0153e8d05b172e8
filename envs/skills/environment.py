"""Subgoal-v0: the Gymnasium interface to skill episodes."""

from collections import Counter
from collections.abc import Callable
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.io.errors import BadInput
from ..session import EmulatorSession
from .episode import ACTIONS, RELEASED, SkillEpisode
from .goals import SkillKind, goal_rewards
from .observation import Observation, ObservationKind, Observer, observation_space
from .settings import SkillSettings

MAX_SCENES = 60  # in a row without an episode
SCENE_LENGTH = 40  # episodes, with those that the expert plays
WANTED, OTHERS = 8, 2  # episodes in a scene: of the skill that it was set up for, and of each other
MOST_SKIPPED = 2  # after a seed, so that a scene's first episode is not the only one that is ever evaluated


class Scene(Protocol):
    """A stretch of random play from one start state, which is set up so that one skill soon comes up.

    It is implemented in `executor/skills/`, since route search belongs to that higher layer.
    """

    session: EmulatorSession

    @property
    def in_bounds(self) -> bool:
        """Whether the player is in one of the areas that the settings allow."""
        ...

    def next_episode(self) -> SkillEpisode | None:
        """An episode that can begin in the game's present state. None ends the scene."""
        ...


class SceneSource(Protocol):
    """Opens the games that settings name, and sets up scenes in them."""

    def begin(self, settings: SkillSettings, wanted: SkillKind, rng: Generator) -> Scene: ...
    def close(self) -> None: ...


class SubgoalEnv(gymnasium.Env[Observation, np.int64]):
    """Subgoal-v0. An episode is one skill of the behaviour tree, for a goal.

    Observation
        `observation`, `achieved_goal` and `desired_goal`. With `pixels`, the first is the last two screens at
        80x72 in grey, and nothing from memory. With `roles` it has the tiles, the mode and the cursor.
    Actions
        A, B, Select, Start, right, left, up, down, nothing: held for 6 frames, then released for 18.
    Reward
        1 for meeting the goal, and else 0. `compute_reward` gives it for any batch of goals.
    End
        Terminated on the goal, or when something else has been done. Truncated when the actions run out, or
        the game interrupts. `info["ending"]` says which. Without a seed, `reset` goes on in the same scene.
    Arguments
        Those of `experiments.environments.make_subgoal`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2.5}  # noqa: RUF012
    episode: SkillEpisode
    session: EmulatorSession

    def __init__(
        self,
        source: SceneSource,
        draw: Callable[[Generator], SkillSettings],
        observation: ObservationKind = "pixels",
        render_mode: str | None = None,
    ) -> None:
        self._source, self._draw, self.render_mode = source, draw, render_mode
        self._kind: ObservationKind = observation
        self.observation_space = observation_space(observation)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self._scene: Scene | None = None
        self._skips = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._scene, self._skips = None, int(self.np_random.integers(MOST_SKIPPED + 1))
        for _ in range(MAX_SCENES):
            if episode := self._next_wanted(self._scene or self._begin_scene()):
                self.episode, self._observer = episode, Observer(episode, self._kind, self.session.frame)
                return self._observer.observe(), {"skill": str(episode.goal.kind)}
            self._scene = None
        goals = ", ".join(dict.fromkeys(self._settings.goals))
        raise BadInput(
            f"No episode of {goals} comes up there. Give other goals, areas, split, until or state."
        )

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._play(self.episode, int(action))
        ending = self.episode.ending
        info = {"skill": str(self.episode.goal.kind), "ending": ending, "is_success": ending == "done"}
        terminated, truncated = ending in ("done", "wrong"), ending in ("timeout", "interrupted")
        return self._observer.observe(), float(ending == "done"), terminated, truncated, info

    def compute_reward(
        self, achieved_goal: NDArray[Any], desired_goal: NDArray[Any], info: object = None
    ) -> Any:
        return goal_rewards(np.asarray(achieved_goal), np.asarray(desired_goal))

    def expert_actions(self) -> tuple[int, ...]:
        """Every best action now, by the game's memory. It labels any state that a student reaches."""
        return self.episode.expert()

    def action_masks(self) -> NDArray[np.bool_]:
        """All true, since a mask would tell the policy the game's mode."""
        return np.ones(len(ACTIONS), np.bool_)

    def render(self) -> Any:
        return self.session.rgb_array() if self.render_mode else None

    def close(self) -> None:
        self._source.close()

    def _begin_scene(self) -> Scene:
        settings = self._settings = self._draw(self.np_random)
        self._wanted = settings.goals[self.np_random.integers(len(settings.goals))]
        scene = self._scene = self._source.begin(settings, self._wanted, self.np_random)
        self.session, self._offered, self._played = scene.session, Counter[SkillKind](), 0
        return scene

    def _next_wanted(self, scene: Scene) -> SkillEpisode | None:
        """The scene's next episode for the learner. The expert plays those on the way to it."""
        offered = self._offered
        while (
            offered[self._wanted] < WANTED
            and self._played < SCENE_LENGTH
            and (episode := scene.next_episode())
        ):
            kind, self._played = episode.goal.kind, self._played + 1
            is_due = kind is self._wanted or (kind in self._settings.goals and offered[kind] < OTHERS)
            if is_due and scene.in_bounds:
                if not self._skips:
                    offered[kind] += 1
                    return episode
                self._skips -= 1
            while not episode.ending:
                self._play(episode, episode.expert()[0])
            if episode.ending == "timeout":
                break
        return None

    def _play(self, episode: SkillEpisode, action: int) -> None:
        run = self.session.emulator.run
        for press in episode.step(action):
            run(press, press.frames == RELEASED)

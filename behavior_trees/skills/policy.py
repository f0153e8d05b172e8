"""Handing a skill's buttons to the skill policy, and taking them back when it fails."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from ...bridge.controls import Routine
from ...bridge.game import CursorGame
from ...bridge.snapshot import Mode
from ...envs.skills.episode import Ending, SkillEpisode
from ...envs.skills.goals import SkillKind
from ...envs.skills.observation import Observer

if TYPE_CHECKING:
    from ..blackboard import Blackboard

MOST_MENUS = 6  # that are backed out of before a routine takes over


def by_policy(
    blackboard: "Blackboard",
    episode_in: Callable[[CursorGame], SkillEpisode | None],
    routine: Callable[[], Routine[bool | None]],
) -> Routine[bool | None]:
    """The policy's presses for a skill, or the routine's if there is no policy or no episode for it."""
    episode = blackboard.skill_policy and episode_in(cast(CursorGame, blackboard.game))
    if not episode or is_handed_back(blackboard, episode.goal.kind):
        return routine()
    return _with_fallback(blackboard, episode, episode_in, routine)


def is_handed_back(blackboard: "Blackboard", kind: SkillKind) -> bool:
    """Whether the routine does this skill, since the policy got the last one wrong. It says so once."""
    if is_due := kind in blackboard.state.handed_back:
        blackboard.state.handed_back.remove(kind)
    return is_due


def _with_fallback(
    blackboard: "Blackboard",
    episode: SkillEpisode,
    episode_in: Callable[[CursorGame], SkillEpisode | None],
    routine: Callable[[], Routine[bool | None]],
) -> Routine[bool | None]:
    game, began_in, kind = cast(CursorGame, blackboard.game), episode.mode, episode.goal.kind
    ending = yield from play_episode(blackboard, episode)
    if blackboard.fallback is None:
        # The tree gives each of a subgoal's answers only once, so it must not be asked again.
        while ending == "timeout" and kind is SkillKind.CHOOSE and (again := episode_in(game)):
            ending = yield from play_episode(blackboard, again)
        return ending == "done"
    if not (ending == "timeout" or (ending == "interrupted" and episode.mode is Mode.BUSY)):
        return ending == "done"
    for _ in range(MOST_MENUS):
        if game.mode() is Mode.MENU and began_in is not Mode.MENU:
            yield from game.dismiss()
            yield from game.idle(1)
    if game.mode() is began_in or kind in (SkillKind.READ, SkillKind.CLOSE):
        return (yield from routine())
    blackboard.state.handed_back.append(kind)
    return False


def play_episode(
    blackboard: "Blackboard", episode: SkillEpisode, on_action: Callable[[int], None] = lambda _: None
) -> Routine[Ending]:
    """Lets the policy press until the episode ends, and counts how it ended."""
    assert blackboard.skill_policy is not None
    (policy, screen), state = blackboard.skill_policy, blackboard.state
    observer, blackboard.round.policy_is_pressing = Observer(episode, policy.observation, screen), True
    while not episode.ending:
        action = policy.act(observer.observe(), blackboard.machine.frame)
        on_action(action)
        yield from episode.step(action)
    blackboard.round.policy_is_pressing = False
    endings = state.skill_endings.setdefault(episode.goal.kind, {})
    endings[episode.ending] = endings.get(episode.ending, 0) + 1
    if (
        episode.ending == "wrong" and blackboard.fallback
    ):  # the game has moved on, so the routine gets the next
        state.handed_back.append(episode.goal.kind)
    return episode.ending

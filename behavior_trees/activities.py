"""Which activity of the frame account a skill, a battle or a scene counts as."""

from ..bridge.outcomes import Cause
from .blackboard import Blackboard
from .frame_account import Activity
from .skills.base import Skill, Wait
from .skills.dialogue import PressBlindly, ReadOn, StartGame
from .skills.field import PushBoulder, ReachTile, TakeStep, UseThing


def skill_activity(blackboard: Blackboard, skill: Skill) -> Activity | None:
    """None if it is part of a battle or a scene."""
    if isinstance(skill, StartGame):
        return "opening"
    if blackboard.state.bout is not None or isinstance(skill, ReadOn | PressBlindly):
        return None
    if isinstance(skill, ReachTile | TakeStep | PushBoulder | UseThing):
        return "walking"
    return "waiting" if isinstance(skill, Wait) else "menus"


def unsettled_activity(blackboard: Blackboard) -> Activity:
    """What the battle or scene under way counts as, if it ends now and nothing was said in it."""
    battle, attempt = blackboard.state.bout, blackboard.state.attempt
    if (battle and battle.lost) or (attempt and attempt.failure and attempt.failure[0] is Cause.LOST_BATTLE):
        return "blackouts"
    if battle is None:
        return "scenes"
    return "wild battles" if battle.wild else "trainer battles"


def settle_frames(blackboard: Blackboard, spoken: bool = False) -> None:
    """Charges the battle or scene that has just ended."""
    state, activity = blackboard.state, unsettled_activity(blackboard)
    if spoken and activity != "blackouts":
        activity = "text"
    state.frames.settle(activity, state.attempt and state.attempt.subgoal)

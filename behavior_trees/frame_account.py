"""Where a run's frames went: by activity, and by the kind of subgoal in hand."""

from typing import Literal, get_args

from pydantic import BaseModel

from ..bridge.subgoals import Catch, Subgoal, Train

Activity = Literal[
    "opening",
    "walking",
    "text",
    "scenes",
    "menus",
    "trainer battles",
    "wild battles",
    "training",
    "catching",
    "blackouts",
    "waiting",
    "other",
]
NO_SUBGOAL = "none"
_HUNTING: tuple[Activity, ...] = ("walking", "scenes", "wild battles", "waiting")


class FrameAccount(BaseModel):
    """The frames that the tree has played. What a battle or a scene counts as is known only when it ends."""

    activities: dict[Activity, int] = {}
    subgoals: dict[str, int] = {}
    unsettled: int = 0  # of the battle or scene that is under way

    def add(self, frames: int, activity: Activity | None, subgoal: Subgoal | None) -> None:
        """Counts frames. Without an activity they wait for `settle`."""
        if subgoal is not None:
            self.subgoals[subgoal.kind] = self.subgoals.get(subgoal.kind, 0) + frames
        if activity is None:
            self.unsettled += frames
        else:
            self._charge(frames, activity, subgoal)

    def settle(self, activity: Activity, subgoal: Subgoal | None) -> None:
        """Charges the frames that were waiting."""
        if self.unsettled:
            self._charge(self.unsettled, activity, subgoal)
            self.unsettled = 0

    def by_activity(self, total: int) -> dict[str, int]:
        """Parts that add up to `total`. Frames that the tree did not play are `other`."""
        parts: dict[str, int] = {name: self.activities.get(name, 0) for name in get_args(Activity)}
        return parts | {"other": total - sum(parts.values())}

    def by_subgoal(self, total: int) -> dict[str, int]:
        """Parts that add up to `total`."""
        return {**self.subgoals, NO_SUBGOAL: total - sum(self.subgoals.values())}

    def _charge(self, frames: int, activity: Activity, subgoal: Subgoal | None) -> None:
        if isinstance(subgoal, Train | Catch) and activity in _HUNTING:
            activity = "training" if isinstance(subgoal, Train) else "catching"
        self.activities[activity] = self.activities.get(activity, 0) + frames

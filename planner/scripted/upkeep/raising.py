"""Raising: training a weak creature on wild ones until it has the level of a fighter."""

from dataclasses import replace
from math import ceil, inf

from ....bridge.creatures import Creature
from ....bridge.mechanics.grinding import ExperienceSource, experience_for_levels
from ....bridge.mechanics.party_health import FIGHTER_LEVEL, WEAK, creature_health
from ....bridge.subgoals import Heal, Lead, Train
from .recruiting import GROWN
from .training import grounds_for
from .trip import Proposals, Trip

# Multiplies the frames: a weak creature flees, needs a healer, or shares its experience with a fighter that
# steps in. In one measured run, raising took about this many times as long as its ground's pay said.
SHARED = 4


class Raising:
    """Prices the raising of a creature, and proposes the next step of it.

    `best_pay` is the experience for each frame that no creature exceeds. Nothing is raised where a faint is
    for good, or before the first creature has grown.
    """

    def __init__(self, trip: Trip, best_pay: float) -> None:
        self._trip, self._level = trip, ceil(FIGHTER_LEVEL * trip.strongest.level)
        self._best_pay = 0.0 if trip.now.limits or trip.strongest.level < GROWN else best_pay

    def least_level(self, frames: float) -> int:
        """The lowest level from which a creature might be raised in this many frames."""
        pupils = (replace(self._trip.strongest, level=level, experience=0) for level in range(1, self._level))
        return next((one.level for one in pupils if self.least_frames(one) < frames), self._level)

    def raised(self, pupil: Creature) -> Creature:
        return self._trip.forecaster.grown(pupil, self._levels(pupil))

    def least_frames(self, pupil: Creature) -> float:
        """A quick lower bound of `frames`."""
        return self._frames_at(pupil, self._best_pay)

    def frames(self, pupil: Creature) -> float:
        """0 for one that is a fighter as it is, and infinite if there is no ground for it."""
        if not self._levels(pupil):
            return 0.0
        halfway = self._trip.forecaster.grown(pupil, self._levels(pupil) // 2)
        return self._frames_at(pupil, ground.pay if (ground := self._ground(halfway)) else 0.0)

    def steps(self, place: int, why: str) -> Proposals:
        pupil = self._trip.now.party[place]
        if creature_health(pupil, self._trip.rules) < WEAK:
            yield Heal(), why
        elif place:
            yield Lead(member=place), why
        elif ground := self._ground(pupil):
            yield Train(level=pupil.level + 1, area=ground.where), why

    def _levels(self, pupil: Creature) -> int:
        return max(0, self._level - pupil.level)

    def _frames_at(self, pupil: Creature, pay: float) -> float:
        experience = experience_for_levels(pupil, self._levels(pupil))
        return experience and (SHARED * experience / pay if pay else inf)

    def _ground(self, pupil: Creature) -> ExperienceSource | None:
        trip = self._trip
        visits = ((one, Train(level=pupil.level + 1, area=one.where)) for one in grounds_for(pupil, trip))
        return next((one for one, visit in visits if trip.can(visit) and trip.is_safe(visit)), None)

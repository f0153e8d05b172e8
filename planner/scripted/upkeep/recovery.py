"""Recovery: when to visit a healer, and when to use medicine instead."""

from math import ceil

from ....bridge.creatures import Creature, ItemRole, Rulebook, Status
from ....bridge.geography import ThingKind
from ....bridge.mechanics.grinding import STEP
from ....bridge.mechanics.party_health import SPENT, WORN_OUT, fighters, party_health, strongest
from ....bridge.mechanics.remedies import carried, cure_for, potion_for
from ....bridge.outcomes import Cause
from ....bridge.subgoals import Catch, Heal, Train, Use, rested
from .trip import Proposals, Trip

VISIT, DOSE, RESTOCKING = 900, 400, 400  # frames: at a healer, for one medicine, and to buy it again
# The frames that a fighter's whole HP is worth: with no battle in sight, with some, and with a hard one.
IDLE, BUSY, HARD = 2200, 5000, 11_000
AILMENT = 0.4  # of its HP, that a status is as bad as
LOW_PP = 0.7  # the share of PP that is missing when a restorer is used
NEAR = 150  # steps, within which healers are compared
STEPS_PER_POISON = 4
PRESS_ON_AFTER = 2  # rests that have not got the party to its goal


def missing_pp(member: Creature, rules: Rulebook) -> float:
    """The share of its attacks' PP that is used up. Strong attacks count for more."""
    shares = [(rules.moves[move.name].power ** 2, 1 - move.pp / move.max_pp) for move in member.moves]
    return sum(weight * share for weight, share in shares) / (sum(weight for weight, _ in shares) or 1)


class Recovery:
    """Proposes healers and medicine for the members that will fight."""

    def __init__(self, trip: Trip) -> None:
        self._trip, self._now, self._rules = trip, trip.now, trip.rules
        self._health, places = party_health(trip.now, trip.rules), fighters(trip.now)
        self._bag = {name: count for name, count in trip.now.bag.items() if name not in trip.needs.keep}
        self._patients = [at for at in places if trip.at_gauntlet or at in (0, strongest(trip.now))]

    def urgent(self) -> Proposals:
        """What cannot wait: poison that would kill, and a party that is too weak to go on."""
        trip, recent = self._trip, self._trip.journal.recent
        for place, one in enumerate(self._now.party):
            if one.status is Status.POISONED and one.hp and (self._now.limits or place in self._patients):
                steps, why = trip.steps(Heal()), "Poison kills on the road."
                cure = cure_for(one, self._bag, self._rules)
                if cure and steps > min(NEAR / 5, STEPS_PER_POISON * (one.hp - 1)):
                    yield Use(item=cure.name, member=place), why
                if self._now.limits:
                    yield Heal(), why
        gave_up = (
            recent and recent[-1].cause is Cause.WORN_OUT and isinstance(recent[-1].subgoal, Train | Catch)
        )
        if self._health < WORN_OUT or (gave_up and not rested(self._now.party[0])):
            yield from self.due()
            is_nearer = trip.steps(trip.goal) < trip.steps(Heal()) / 2 and not trip.trainers_before(trip.goal)
            is_safe = is_nearer and trip.briefing.knows_story and not (gave_up or self._now.limits)
            if not (is_safe or self._presses_on()):
                yield Heal(), "The party is too weak to go on."

    def due(self) -> Proposals:
        """A healer or medicine, whichever costs less, if that is less than what is missing is worth."""
        trip = self._trip
        hard = trip.needs.rest or trip.at_gauntlet or bool(trip.hard_battles)
        worth = trip.profile.rest_worth * (
            HARD if hard else BUSY if trip.trainers_before(trip.goal) else IDLE
        )
        loss = worth * max(self._deficit(self._now.party[place]) for place in self._patients)
        if self._now.limits and any(one.hp < one.max_hp / 2 for one in self._now.party):
            loss = max(loss, 2 * VISIT)
        if trip.is_shut_in:
            yield from self._first_aid(0.85, "No healer can be reached.")
        elif loss > VISIT:
            visit = None if self._keeps_healer() or self._presses_on() else self._healer()
            if visit and VISIT + trip.frames(visit) < min(loss, RESTOCKING + self._cost_of_medicine()):
                yield visit, "The battles ahead need a rested party." if hard else "A healer is near."
            yield from self._first_aid(0.7 if hard or self._now.limits else 0.5, "No healer is near.")

    def _keeps_healer(self) -> bool:
        """Whether an escape to the last healer is to come, and the party can last until then."""
        trip, one = self._trip, self._trip.strongest
        doses = sum(
            item.amount * self._bag[item.name] for item in carried(self._bag, self._rules, ItemRole.HEAL)
        )
        is_fit = one.status is Status.NONE or cure_for(one, self._bag, self._rules) is not None
        lasts = is_fit and one.hp + doses >= 0.8 * one.max_hp and missing_pp(one, self._rules) < LOW_PP
        return trip.needs.keep_healer and trip.can_escape and lasts

    def _deficit(self, member: Creature) -> float:
        hurt = 1 - member.hp / member.max_hp + AILMENT * (member.status is not Status.NONE)
        spent = missing_pp(member, self._rules)
        return max(hurt, spent) + min(hurt, spent) / 2

    def _healer(self) -> Heal | None:
        """The one that costs least, among those near with no trainer before them; or else the nearest."""
        trip = self._trip
        visits = [Heal(thing=one.id) for one in trip.known.services(ThingKind.HEALER)]
        clear = [one for one in visits if trip.steps(one) <= NEAR and not trip.trainers_before(one)]
        best = min(clear, key=lambda one: STEP * trip.steps(one) / 10 + trip.frames(one), default=None)
        if best is None or trip.steps(best) == trip.steps(Heal()):
            return Heal() if best or not trip.trainers_before(Heal()) else None
        return best

    def _cost_of_medicine(self) -> float:
        """In frames, with what it would leave undone."""
        total, bag = 0.0, self._bag
        for one in (self._now.party[place] for place in self._patients):
            potion, cure = potion_for(one, bag, self._rules), cure_for(one, bag, self._rules)
            doses = ceil((one.max_hp - one.hp) / potion.amount) if potion else 0
            lacking = potion is None or doses > bag[potion.name] or not one.hp or one.hp > 0.7 * one.max_hp
            if potion is None or lacking or (one.status is not Status.NONE and not cure):
                return HARD * self._trip.profile.rest_worth
            total += doses * (DOSE + self._trip.coin * potion.price) + BUSY * missing_pp(one, self._rules)
        return total

    def _first_aid(self, below: float, why: str) -> Proposals:
        trip, bag = self._trip, self._bag
        for place in self._patients:
            one = self._now.party[place]
            if one.hp:
                remedies = [
                    cure_for(one, bag, self._rules),
                    potion_for(one, bag, self._rules) if one.hp < below * one.max_hp else None,
                    *(trip.carried(ItemRole.RESTORE_PP) if self._lacks_pp(one) else ()),
                ]
            else:
                remedies = [] if self._now.limits else trip.carried(ItemRole.REVIVE)
            for item in filter(None, remedies):
                yield Use(item=item.name, member=place), why

    def _lacks_pp(self, member: Creature) -> bool:
        return missing_pp(member, self._rules) > (LOW_PP if self._trip.is_shut_in else (1 + LOW_PP) / 2)

    def _presses_on(self) -> bool:
        """Whether rests have not helped: the walk to a healer, or the way back, wears the party out too."""
        recent, key = self._trip.journal.recent, self._trip.goal.key
        stops = sum(one.cause is Cause.WORN_OUT and one.subgoal.key == key for one in recent)
        rests = sum(isinstance(one.subgoal, Heal) for one in recent)
        return min(stops - 1, rests) >= PRESS_ON_AFTER and self._health >= SPENT and not self._now.limits

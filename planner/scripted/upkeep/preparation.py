"""`Upkeep`: the order in which the party and the bag are looked after before a goal."""

from collections.abc import Callable
from itertools import chain

from ....bridge.creatures import ItemRole
from ....bridge.mechanics.party_health import strongest
from ....bridge.subgoals import Buy, Catch, Heal, Lead, Sell, Subgoal, TalkTo, Train
from ...base import Briefing, Decision, Situation
from ...forecasts import Forecaster
from .abilities import field_moves
from .finds import Finds
from .loops import kinds_in_a_loop
from .packing import Packing
from .profiles import NUZLOCKE, Profile, Requirements
from .readiness import Readiness, best_suited, level_ceiling
from .recovery import Recovery
from .shopping import Shopping
from .teaching import improvements
from .training import Training
from .trip import Proposals, Trip

MOST_LEAD = 11  # levels over a trainer's highest, past which training is not the answer


class Upkeep:
    """Chooses what to do before a planner's goal. It keeps nothing but caches between decisions.

    Under Nuzlocke rules, their profile takes the place of `profile`.
    """

    def __init__(self, briefing: Briefing, profile: Profile) -> None:
        self._briefing, self._profile, self._forecaster = briefing, profile, Forecaster(briefing.rulebook)

    def before(
        self, goal: Subgoal, situation: Situation, needs: Requirements, allowed: Callable[[Subgoal], bool]
    ) -> Decision | None:
        """The most pressing upkeep that is `allowed`, or None if the party is ready for the goal."""
        if not situation.snapshot.party:
            return None
        barred = kinds_in_a_loop(situation.journal)
        trip = self._trip(goal, situation, needs, lambda one: one.kind not in barred and allowed(one))
        if (found := _first(trip, _proposals(trip))) is None:
            return None
        return Decision(*found, avoid_trainers=needs.avoid_trainers or isinstance(found[0], Heal))

    def expected_losses(self, goal: Subgoal, situation: Situation) -> float:
        """The frames that lost battles should cost, if the party went for the goal as it is but rested."""
        if not situation.snapshot.party:
            return 0.0
        trip = self._trip(goal, situation, Requirements(), lambda _: True)
        if not (battles := trip.hardest):
            return 0.0
        shopping = Shopping(trip, packing := Packing(trip))
        return Readiness(trip, battles, shopping, Finds(trip, packing, shopping), Training(trip)).losses()

    def _trip(
        self, goal: Subgoal, situation: Situation, needs: Requirements, allowed: Callable[[Subgoal], bool]
    ) -> Trip:
        profile = NUZLOCKE if situation.snapshot.limits else self._profile
        return Trip(self._briefing, situation, goal, needs, profile, self._forecaster, allowed)


def _first(trip: Trip, proposals: Proposals) -> tuple[Subgoal, str] | None:
    return next((one for one in proposals if trip.can(one[0])), None)


def _proposals(trip: Trip) -> Proposals:
    """What cannot wait; then what lies on the way to the next errand, or to the goal if there is none."""
    yield from Recovery(trip).urgent()
    yield from improvements(trip)
    yield from Packing(trip).tidy()
    errand = _first(trip, _errands(trip))
    # A pupil goes to the front only once the errands in passing, which put a fighter there, are done.
    if errand and trip.steps(errand[0]) == 0 and not isinstance(errand[0], Train | Lead):
        yield errand
    way = trip.to(errand[0]) if errand else trip
    # Once the last battles need only their supplies, more money is of no use.
    is_ready = trip.at_gauntlet and (errand is None or isinstance(errand[0], Buy | Sell))
    shops = errand is None or isinstance(errand[0], Train | TalkTo | Catch | Lead)
    yield from _in_passing(way, shops, finds=not is_ready)
    if errand and (trip.now.party[0] in trip.fighters or isinstance(errand[0], Train)):
        yield errand
    yield from _lead(way)
    if errand:
        yield errand
    if trip.stop:
        yield trip.stop, "It is on the way, and has a healer."


def _errands(trip: Trip) -> Proposals:
    """What the goal calls for: abilities, money, levels and whatever else makes a win likely."""
    packing, training = Packing(trip), Training(trip)
    shopping = Shopping(trip, packing)
    finds = Finds(trip, packing, shopping)
    yield from field_moves(trip)
    yield from _under_the_cap(trip)
    if trip.gauntlet and not trip.at_gauntlet:
        yield from Readiness(trip, trip.gauntlet, shopping, finds, training).steps(in_advance=True)
    yield from _least_levels(trip, training)
    if trip.now.money < trip.needs.money:
        why = f"The next step costs {trip.needs.money}."
        yield from chain(packing.raise_money(None, why), training.earn(why))
    if trip.at_gauntlet:
        yield from Readiness(trip, trip.gauntlet, shopping, finds, training).steps()
    if battles := trip.hardest:
        yield from Readiness(trip, battles, shopping, finds, training).steps()


def _in_passing(trip: Trip, shops: bool, finds: bool) -> Proposals:
    """Rest, purchases and finds that are worth their detour, in the order in which they are passed."""
    shopping = Shopping(trip, packing := Packing(trip))
    kinds = [Recovery(trip).due(), shopping.restock() if shops else shopping.repels()]
    if finds and not trip.is_shut_in:
        kinds.append(Finds(trip, packing, shopping).worthwhile())
    firsts = filter(None, (_first(trip, kind) for kind in kinds))
    for proposal in sorted(firsts, key=lambda one: trip.steps(one[0])):
        if trip.now.party[0] not in trip.fighters:
            yield from _lead(trip.to(proposal[0]))
        yield proposal


def _lead(trip: Trip) -> Proposals:
    """Puts the member in front that suits the next hard battle, or else the battles up to the next stop."""
    row = trip.gauntlet[:1] if trip.at_gauntlet else trip.hard_battles[:1] or trip.battles
    party, standing = trip.now.party, [one for one in trip.fighters if one.hp]
    if standing and (row or party[0] not in trip.fighters):
        place = party.index(best_suited(trip, standing, row))
        why = "It suits the battles ahead best." if row else "The strongest should fight first."
        yield from [(Lead(member=place), why)] if place else ()


def _least_levels(trip: Trip, training: Training) -> Proposals:
    """Levels that the planner asks for, and those that keep the risk of a permanent faint in bounds."""
    fighter, level, why = trip.strongest, trip.needs.level, f"The goal calls for level {trip.needs.level}."
    if (most := trip.profile.most_faint_risk) is not None and level <= fighter.level:
        most *= (
            1 if trip.carried(ItemRole.HEAL) and trip.now.limits and trip.now.limits.battle_items else 0.25
        )
        if any(
            fighter.level < one.top_level + MOST_LEAD and trip.forecaster.faint_risk(fighter, one) > most
            for one in trip.battles
        ):
            level, why = fighter.level + 1, "The battles ahead could kill it."
    if (levels := min(level, level_ceiling(trip)) - fighter.level) > 0:
        yield from training.gain(strongest(trip.now), levels, why)


def _under_the_cap(trip: Trip) -> Proposals:
    """A catch, for a party that has all grown past the level cap of Nuzlocke rules."""
    cap = trip.now.limits and trip.now.limits.level_cap
    if cap and trip.strongest.level > cap and trip.carried(ItemRole.CAPTURE):
        why = f"Only a creature of level {cap} or less may face the leader."
        hunts = [
            Catch(species=species, area=area)
            for area in trip.atlas.areas
            if (species := tuple(sorted({one.species for one in trip.known.wild(area) if one.level <= cap})))
        ]
        yield from ((hunt, why) for hunt in sorted(hunts, key=trip.steps))

"""Readiness: the cheapest way to a likely win, by forecast.

A plan is a party and a bag that can be had for some frames. Its total is those frames, the turns of the
battles, and the losses to expect before they are won. Only the first step of the best plan is proposed; the
next decision plans again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from math import ceil, inf, log

from ....bridge.creatures import Creature, ItemRole
from ....bridge.mechanics.grinding import STEP, TURN
from ....bridge.mechanics.party_health import FIGHTER_LEVEL
from ....bridge.subgoals import Subgoal, TalkTo, Use
from ...commands.grammar import MAX_LEVEL
from ...forecasts import ExpectedBattle
from .finds import TEACHING, Finds
from .raising import Raising
from .recruiting import Recruiting
from .shopping import PURCHASE, Shopping
from .teaching import lesson_gain, schooled
from .training import Training
from .trip import Proposals, Trip

LEVELS = (0, 1, 2, 3, 5, 7, 10, 13, 16, 20, 25)  # the gains that are tried
FARTHEST_RETURN = 300  # steps
BELOW_CAP = 2  # levels left free for what is gained on the way to a leader
DOUBT = 1.7  # the power to which a forecast's chance is raised, so that a plan aims at a likely win
NEARLY_ALL = 0.8  # of a supply: the rest is not worth a purchase
MOST_DEFEATS = 3  # each raises DOUBT by one
STRIDE = 5  # the next gain that is tried costs at least the losses over this
LAST_POTIONS = 3  # for each of the last battles, whatever the forecast says
LAST_BATTLES = "These are the last battles."
NEGLIGIBLE = 700  # frames of expected losses
WORTH_A_SEARCH = 7000  # frames of training and losses, from which new members and moves are considered
FUNDS_STEP = 1.2
CLEAR_GAIN = 0.9  # of the total, that a plan with one must be below
CANDIDATES = 2  # of those, that get a forecast
LEAST_RELIEF = 0.08  # the share of the strain that one must take off


@dataclass(frozen=True)
class Preparation:
    """A plan: what the party and the bag would become, and how."""

    party: tuple[Creature, ...]
    frames: float = 0.0  # of `errand`
    errand: Sequence[tuple[Subgoal, str]] = ()  # the ways to start on a new member or move
    price: int = 0  # of that
    basket: Mapping[str, int] = field(default_factory=dict)  # the counts to buy up to
    levels: int = 0  # for the member that suits the battles best
    total: float = inf
    losses: float = inf  # the part of the total that is expected losses
    chance: float = 0.0  # to win, or where a faint is for good and more battles follow, to win without one
    items_used: Mapping[str, float] = field(default_factory=dict)


class Readiness:
    """Plans for one row of battles."""

    def __init__(
        self,
        trip: Trip,
        battles: Sequence[ExpectedBattle],
        shopping: Shopping,
        finds: Finds,
        training: Training,
    ) -> None:
        self._trip, self._battles, self._last = trip, battles, battles is trip.gauntlet
        self._shopping, self._finds, self._training = shopping, finds, training

    def steps(self, in_advance: bool = False) -> Proposals:
        """The next steps of the best plan. `in_advance` leaves out what can be done at the last stop."""
        trip, last = self._trip, self._trip.journal.recent[-1:]
        if self._last and not in_advance and last and isinstance(use := last[0].subgoal, Use):
            # Once it has come to candies, they all go to that member, with no new plan for each.
            yield from (one for one in self._candies(use.member or 0) if one[0] == use)
        plan = self._plan
        trainee = self._best(trip.now.party)
        place = trip.now.party.index(trainee)
        yield from plan.errand
        growth = None
        if plan.levels and not in_advance:
            why = f"The forecast is a {plan.chance:.0%} chance at level {trainee.level + plan.levels}."
            ways = chain(
                self._candies_to_fetch(trainee, plan.levels), self._training.gain(place, plan.levels, why)
            )
            growth = next((one for one in ways if trip.can(one[0])), None)
        # Boosts come first where the party is about to leave their shop behind. Any sooner, they get used.
        if not (growth and self._is_at_hand(growth[0])):
            boosts = [name for name in plan.basket if trip.rules.items[name].role is ItemRole.BOOST]
            near = [
                one
                for one in boosts
                if in_advance or self._is_at_hand(TalkTo(thing=self._shopping.offers[one].shop))
            ]
            yield from self._purchases(near, True)
        if growth:
            yield growth
        if self._last and not in_advance:
            yield from self._candies(place)
        if not in_advance:
            yield from self._shopping.repels() if self._last else ()  # before the money is gone
            yield from self._purchases(list(plan.basket), False)

    def _is_at_hand(self, errand: Subgoal) -> bool:
        return self._last and 3 * self._trip.steps(errand) < self._trip.steps(self._trip.goal)

    def _purchases(self, names: Sequence[str], early: bool) -> Proposals:
        """The nearest first. For the last battles it is all the medicine in the plan; else what is used."""
        trip, plan, offers = self._trip, self._plan, self._shopping.offers
        why = f"The forecast is a {plan.chance:.0%} chance with supplies."
        for name in sorted(names, key=lambda name: trip.reach.to_thing(offers[name].shop) or 0):
            item, count, used = trip.rules.items[name], plan.basket[name], plan.items_used.get(name, 0)
            if item.role is ItemRole.BOOST or not self._last:
                count = min(count, ceil(1.5 * used) + bool(used))
            if trip.now.bag.get(name, 0) < count * (0.5 if early else NEARLY_ALL):
                yield from self._shopping.buy(item, count, why)

    def losses(self) -> float:
        """The frames that losses should cost, for the party as it is."""
        return self._as_it_is.losses

    def _candies_to_fetch(self, trainee: Creature, levels: int) -> Proposals:
        """Those that cost less than the last of the levels would."""
        price = self._training.frames(trainee, levels) - self._training.frames(trainee, levels - 1)
        finds = self._finds.sources(lambda item: item.role is ItemRole.GROW and item.amount)
        for find in sorted(finds, key=lambda one: self._trip.frames(one.subgoal)):
            if self._trip.frames(find.subgoal) < price and self._finds.frames(find) < price:
                yield from self._finds.fetch(find, f"{find.item.name} is quicker than training.")

    def _candies(self, place: int) -> list[tuple[Subgoal, str]]:
        party = self._trip.now.party
        has_room = place < len(party) and self._room_to_grow(party[place])
        return list(self._training.candies(place, LAST_BATTLES)) if has_room else []

    @cached_property
    def _as_it_is(self) -> Preparation:
        return self._judged(Preparation(self._trip.now.party))

    @cached_property
    def _plan(self) -> Preparation:
        plain = Preparation(self._trip.now.party)
        if self._trip.is_shut_in:
            return plain
        if not self._last and (plain := self._as_it_is).losses < NEGLIGIBLE:
            return plain
        if self._last and (at_hand := self._with_what_is_at_hand()).losses < NEGLIGIBLE:
            return at_hand
        best = self._trained(plain, plain.total) or plain
        if best.losses + self._training.frames(self._best(best.party), best.levels) > WORTH_A_SEARCH:
            bound = CLEAR_GAIN * best.total
            for other in self._alternatives(bound):
                best = self._trained(other, min(bound, best.total)) or best
        if self._last and best.levels > self._training.candy_levels:  # boosts save training
            return best
        # The fullest basket found the levels. A smaller one may do as well for less.
        no_boosts = self._stocked(best, boosts=False)
        potions = sum(self._trip.now.bag[item.name] for item in self._trip.carried(ItemRole.HEAL))
        is_stocked = not self._last or potions >= LAST_POTIONS * len(self._battles)
        lighter = [no_boosts, replace(best, basket={})] if is_stocked else [no_boosts]
        return min((best, *(self._judged(one) for one in lighter if one.basket != best.basket)), key=_total)

    def _with_what_is_at_hand(self) -> Preparation:
        """The party with its candies, and what its money buys in the shops on the way."""
        now, fighter = self._trip.now, self._best(self._trip.now.party)
        basket = self._shopping.supplies(fighter, len(self._battles), False, _rounded(now.money), PURCHASE)
        levels = min(self._training.candy_levels, self._room_to_grow(fighter))
        return self._judged(Preparation(now.party, basket=basket, levels=levels))

    def _stocked(self, plan: Preparation, boosts: bool) -> Preparation:
        funds = _rounded(self._shopping.funds - plan.price)
        basket = self._shopping.supplies(self._best(plan.party), len(self._battles), boosts, funds)
        return replace(plan, basket=basket)

    def _trained(self, plan: Preparation, bound: float) -> Preparation | None:
        """The plan with supplies and the levels that give the least total, if that is below `bound`."""
        plan, trainee, best = self._stocked(plan, boosts=True), self._best(plan.party), None
        room, price = self._room_to_grow(trainee), partial(self._training.frames, trainee)
        # Before the last battles all candies are used, so their levels are where to start.
        least, most_skipped = self._training.candy_levels * self._last, 3 if self._last else 1
        gains, skipped, worth_a_look = sorted({min(least + one, room) for one in LEVELS}), 0, 0.0
        for levels in gains:
            if plan.frames + price(levels) >= bound:
                break
            if price(levels) < worth_a_look and levels < gains[-1] and skipped < most_skipped:
                skipped += 1
                continue
            if (tried := self._judged(replace(plan, levels=levels))).total < bound:
                best, bound = tried, tried.total
            if tried.losses < NEGLIGIBLE or tried.losses < price(levels + 1) - price(levels):
                break  # another level cannot pay
            # Levels that cost far less than the losses are had in any case, and the next plan looks closer.
            is_far = self._last or (not tried.chance and levels < 10)
            skipped, worth_a_look = 0, is_far * (price(levels) + tried.losses / STRIDE)
        return best

    def _judged(self, plan: Preparation) -> Preparation:
        trip, best = self._trip, self._best(plan.party)
        others = sorted(
            (one for one in plan.party if one is not best), key=lambda one: (-one.level, one.species)
        )
        party = trip.forecaster.grown(best, plan.levels), *others
        now = replace(trip.now, party=party, bag={**trip.now.bag, **plan.basket})
        found = trip.forecaster.forecast(now, self._battles, trip.rollouts(self._battles))
        spent = trip.coin * sum(
            trip.rules.items[name].price * count for name, count in found.items_used.items()
        )
        must_all_live = trip.profile.most_faint_risk is not None and not self._last
        chance = 1 - found.faint_chance if must_all_live else found.win_chance
        hope = max(chance ** (DOUBT + self._defeats), 0.02 * found.progress**4, 1e-4)
        # A blackout costs the way back and half of the money, but the battle's experience is kept.
        way_back = STEP * min(trip.steps(trip.stop or trip.goal), FARTHEST_RETURN)
        loss = (
            trip.profile.loss_frames + way_back + TURN * found.turns + spent + trip.coin * trip.now.money / 4
        )
        losses = loss * (1 - hope) / hope
        frames = plan.frames + self._shopping.frames(plan.basket) + self._training.frames(best, plan.levels)
        total = frames + losses + TURN * found.turns + spent * (not self._last)
        return replace(plan, total=total, losses=losses, chance=chance, items_used=found.items_used)

    @cached_property
    def _defeats(self) -> int:
        """The losses in a row on the way to the goal, after the first. Forecasts are too hopeful there."""
        last = self._trip.journal.last(self._trip.goal)
        is_known = last is not None and last.team and self._trip.briefing.knows_trainer_parties
        return min(MOST_DEFEATS, max(0, last.failures - 1)) if last and is_known and not self._last else 0

    def _best(self, party: Sequence[Creature]) -> Creature:
        return best_suited(self._trip, party, self._battles)

    def _room_to_grow(self, member: Creature) -> int:
        return max(0, level_ceiling(self._trip) - member.level)

    def _alternatives(self, bound: float) -> Iterator[Preparation]:
        """The most promising parties with a new member or a new move, by the strain that they take off."""
        found = [*self._with_recruits(bound), *self._with_pupils(bound), *self._with_lessons(bound)]
        found.sort(key=lambda entry: -entry[0] / (entry[1].frames + bound / 2))
        return (plan for _, plan in found[:CANDIDATES])

    def _relief(self, members: Sequence[Creature]) -> float:
        return 1 - self._trip.strain(self._battles, members) / self._trip.strain(self._battles)

    def _with_recruits(self, bound: float) -> Iterator[tuple[float, Preparation]]:
        trip, recruiting, raising = (
            self._trip,
            Recruiting(self._trip, self._shopping, self._finds),
            self._raising,
        )
        kept = sorted(trip.now.party, key=lambda one: -one.level)[: trip.rules.party_size - 1]
        for recruit in recruiting.candidates(raising.least_level(bound)):
            if (
                trip.frames(recruit.subgoal) + recruit.search + raising.least_frames(recruit.creature)
                >= bound
            ):
                continue
            new = schooled(trip, raising.raised(recruit.creature))
            if (relief := self._relief([*trip.fighters, new])) <= LEAST_RELIEF:
                continue
            if (frames := recruiting.frames(recruit) + raising.frames(recruit.creature)) < bound:
                why = f"With {new.species}, the battles ahead take less training."
                yield relief, Preparation((*kept, new), frames, list(recruiting.steps(recruit, why)))

    def _with_pupils(self, bound: float) -> Iterator[tuple[float, Preparation]]:
        """Parties in which a member that only comes along has been raised to a fighter."""
        trip, raising = self._trip, self._raising
        for place, pupil in enumerate(trip.now.party):
            if pupil in trip.fighters or raising.least_frames(pupil) >= bound:
                continue
            new = schooled(trip, raising.raised(pupil))
            relief = self._relief([*trip.fighters, new])
            if relief > LEAST_RELIEF and (frames := raising.frames(pupil)) < bound:
                party = tuple(new if one is pupil else one for one in trip.now.party)
                why = f"With {new.species} at level {new.level}, the battles ahead take less training."
                yield relief, Preparation(party, frames, list(raising.steps(place, why)))

    @cached_property
    def _raising(self) -> Raising:
        return Raising(self._trip, self._training.pay)

    def _with_lessons(self, bound: float) -> Iterator[tuple[float, Preparation]]:
        trip, best = self._trip, self._best(self._trip.now.party)
        for find in self._finds.sources(lambda item: item.teaches):
            move = find.item.teaches
            if not (move and trip.frames(find.subgoal) < bound and lesson_gain(trip, best, find.item)):
                continue
            pupil = trip.forecaster.taught(best, move)[0]
            relief = self._relief([pupil if one is best else one for one in trip.fighters])
            if relief > LEAST_RELIEF and (frames := self._finds.frames(find) + TEACHING) < bound:
                party = tuple(pupil if one is best else one for one in trip.now.party)
                errand = list(self._finds.fetch(find, f"With {move}, the battles ahead take less training."))
                yield relief, Preparation(party, frames, errand, find.price)


def _rounded(funds: int) -> int:
    """Rounded down, so that each prize does not call for new forecasts."""
    return int(FUNDS_STEP ** int(log(max(1, funds), FUNDS_STEP)))


def _total(plan: Preparation) -> float:
    return plan.total


def best_suited(trip: Trip, party: Sequence[Creature], battles: Sequence[ExpectedBattle]) -> Creature:
    """The fighter that the battles strain least. The strongest is preferred, whatever the party's order."""
    top = max(one.level for one in party)
    able = [one for one in party if one.level >= FIGHTER_LEVEL * top]

    def rank(one: Creature) -> tuple[object, ...]:
        strain = (
            (trip.strain(battles, [one]) + 0.3) * (1 if one.level == top else 1.15) if len(able) > 1 else 0
        )
        return strain, -one.level, one.species, one.stats, one.mark

    return min(able, key=rank)


def level_ceiling(trip: Trip) -> int:
    """The highest level that may be trained to."""
    limits = trip.now.limits
    if limits is None or limits.level_cap is None:
        return MAX_LEVEL
    return limits.level_cap - BELOW_CAP * (getattr(trip.goal, "thing", None) not in limits.leaders)

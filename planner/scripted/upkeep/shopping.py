"""Shopping: the stock that is carried at all times, and the supplies for hard battles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import ceil, inf
from typing import NamedTuple

from ....bridge.creatures import Creature, Item, ItemRole, Status
from ....bridge.facts import holds
from ....bridge.geography import ThingKind
from ....bridge.nuzlocke.team import is_short, wanted_species
from ....bridge.subgoals import Buy, TalkTo
from .packing import Packing
from .trip import WILD_BATTLE, Proposals, Trip

PURCHASE = 700  # frames at the counter, for each kind of item
# The frames that it is worth to fill a stock that has run out.
POTIONS_WORTH, CURES_WORTH, BALLS_WORTH, NAMED_WORTH = 2500, 1400, 3000, 4500
FIRST_BALL_WORTH = 20_000  # under Nuzlocke rules, which begin with it
RESERVE = 0.5  # times the square of the strongest member's level: coins kept for what the story may ask
ROPES_WORTH = 1400
FARTHEST_SHOP = 12_000  # frames of detour, but for the nearest and where much is at stake
SPARE_POTIONS, SPARE_REPELS, ROPES, WELL_OFF = 3, 3, 3, 6000
ALL_AILMENTS = frozenset(Status) - {Status.NONE}


class Offer(NamedTuple):
    """An item, at the shop that is least out of the way."""

    item: Item
    shop: str
    frames: float  # of the detour


class Shopping:
    """Proposes purchases at the known shops."""

    def __init__(self, trip: Trip, packing: Packing) -> None:
        self._trip, self._packing, self._now, self._rules = trip, packing, trip.now, trip.rules

    @cached_property
    def offers(self) -> Mapping[str, Offer]:
        trip, found = self._trip, dict[str, Offer]()
        visits = [TalkTo(thing=one.id) for one in trip.known.services(ThingKind.SHOP)]
        goes_far = trip.at_gauntlet or bool(self._now.limits and not self._now.limits.in_force)
        reachable = [one for one in visits if trip.steps(one) < inf]
        for visit in sorted(reachable, key=lambda one: trip.detour(one) + trip.steps(one) / 10):
            if not (trip.gauntlet or self._now.limits) and trip.frames(visit) > FARTHEST_SHOP and found:
                continue
            shop = trip.atlas.things[visit.thing]
            new = [self._rules.items[name] for name in shop.stock if name not in found]
            # A machine sells one at a time.
            is_open = shop.kind is ThingKind.SHOP and shop.id != getattr(trip.goal, "thing", None)
            is_open = is_open and holds(trip.briefing.backbone.shops_open.get(shop.id, ()), trip.now.facts)
            if not (new and is_open and trip.known.has_seen(shop.position.area)):
                continue
            # A shop past a battle is too late for it, but for the gauntlet or the first ball.
            if not trip.trainers_before(visit) or (goes_far and trip.is_passable(visit)):
                sold = (one for one in new if one.price and trip.can(Buy(item=one.name, thing=shop.id)))
                found |= {item.name: Offer(item, shop.id, trip.frames(visit)) for item in sold}
        return found

    @cached_property
    def funds(self) -> int:
        """The money that may be spent, with what selling would bring."""
        trip = self._trip
        reserve = 0 if trip.gauntlet else max(trip.needs.money, int(RESERVE * trip.strongest.level**2))
        return self._now.money + sum(map(self._packing.proceeds, self._packing.valuables)) - reserve

    def buy(self, item: Item, count: int, why: str) -> Proposals:
        """The steps to holding `count` of an item that is on offer, or as many as the money allows."""
        held, shop = self._now.bag.get(item.name, 0), self.offers[item.name].shop
        more = min(count - held, self.funds // item.price)
        if more <= 0 or not self._packing.has_room_for(item):
            return
        if more * item.price > self._now.money - self._trip.needs.money:
            yield from self._packing.raise_money(shop, f"It pays for {item.name}.")
        if item.bulky and not held and not self._packing.free:
            yield from self._packing.free_a_place(f"It makes room for {item.name}.")
        elif (more := min(more, self._now.money // item.price)) > 0:
            yield Buy(item=item.name, count=held + more, thing=shop), why

    def restock(self) -> Proposals:
        """Purchases that are worth their detour, once half of a stock is gone."""
        trip, profile, limits = self._trip, self._trip.profile, self._now.limits
        if limits and not limits.in_force:
            why = "The rules begin with the first ball."
            yield from self._top_up(self._of(ItemRole.CAPTURE), profile.balls, FIRST_BALL_WORTH, why)
        for name, wanted in trip.needs.stock.items():
            item, held = self._rules.items[name], self._now.bag.get(name, 0)
            more = min(wanted - held, self._now.money // (item.price or 1))
            if more > 0 and 2 * held < wanted and not (limits and item.role is ItemRole.REVIVE):
                purchase = Buy(item=name, count=held + more)
                if trip.frames(purchase) < NAMED_WORTH and trip.is_safe(purchase):
                    yield purchase, "The next step calls for it."
        if trip.at_gauntlet:
            return
        if trip.is_saving and not limits:
            yield from self.repels()
            return
        antidotes = [item for item in self._of(ItemRole.CURE) if Status.POISONED in item.cures]
        if limits:
            yield from self._top_up(antidotes, profile.cures, 3 * CURES_WORTH, "Poison kills on the road.")
        potions = [item for item in self._of(ItemRole.HEAL) if item.amount >= trip.strongest.max_hp / 3.5]
        worth, spare = POTIONS_WORTH * profile.rest_worth, 0 if limits else SPARE_POTIONS
        yield from self._top_up(potions, profile.potions, worth, "Healing items are low.", spare)
        yield from self.repels()
        if self.funds > WELL_OFF:
            why = "It saves the walk out of a cave."
            yield from self._top_up(
                self._of(ItemRole.ESCAPE), ROPES * (not trip.can_escape), ROPES_WORTH, why
            )
            antidotes = [item for item in antidotes if item.cures >= ALL_AILMENTS]
        yield from self._top_up(antidotes, profile.cures, CURES_WORTH, "Ailments would slow the party down.")
        if limits and wanted_species(self._rules.species, self._now, self._rules):
            why = "A first encounter does not come again."
            yield from self._top_up(self._of(ItemRole.CAPTURE), profile.balls, BALLS_WORTH, why)

    def supplies(
        self, fighter: Creature, battles: int, boosts: bool, funds: int, within: float = inf
    ) -> dict[str, int]:
        """What to hold for this many hard battles, as far as the funds go. `within` limits the detour."""
        basket = dict[str, int]()
        for item, count in self._wish_list(fighter, battles, boosts, within):
            held = basket.get(item.name, self._now.bag.get(item.name, 0))
            if (more := min(count - held, funds // item.price)) > 0 and self._packing.has_room_for(item):
                basket[item.name], funds = held + more, funds - more * item.price
        return basket

    def frames(self, names: Iterable[str]) -> float:
        """What it takes to buy these items."""
        offers = [self.offers[name] for name in names]
        return PURCHASE * len(offers) + sum({one.shop: one.frames for one in offers}.values())

    def _wish_list(
        self, fighter: Creature, battles: int, boosts: bool, within: float
    ) -> Iterator[tuple[Item, int]]:
        """Items with the counts to bring them up to, the most important first."""
        many, near = battles > 2, [one.item for one in self.offers.values() if one.frames < within]

        def sold(role: ItemRole) -> list[Item]:
            return [item for item in self._of(role) if item in near]

        potions = self._best(sold(ItemRole.HEAL), 4 * battles, 0.75 * fighter.max_hp)
        cures = self._best([item for item in sold(ItemRole.CURE) if item.cures >= ALL_AILMENTS], 1)
        revives = self._best(sold(ItemRole.REVIVE), 1) if len(self._now.party) > 1 else []
        strength = max(fighter.moves, key=lambda move: self._force(fighter, move.name))
        main, other = ("special", "attack")[:: 1 if self._rules.moves[strength.name].special else -1]

        def raising(stat: str) -> list[Item]:
            fitting = [item for item in sold(ItemRole.BOOST) if (item.stat or "").startswith(stat)]
            return self._best(fitting, 1) if boosts else []

        wishes = [
            (potions, max(3, battles)),
            (raising(main), 2 * battles),
            (potions, max(6, 2 * battles)),
            (cures * many, 3),
            (raising("speed"), battles),
            (revives * many * (self._now.limits is None), 2),
            (raising(main), 3 * battles),
            (raising(other) * many, battles),
            (potions, 3 * battles + 3),
            (cures * many, 8),
            (revives * many * (self._now.limits is None), 5),
            (potions * many, 6 * battles),
        ]
        return ((item, count) for items, count in wishes for item in items)

    def _force(self, fighter: Creature, name: str) -> float:
        move, stats = self._rules.moves[name], fighter.stats
        stat = stats.special_attack if move.special else stats.attack
        return stat * move.power * move.accuracy * (1.5 if move.type in fighter.types else 1)

    def _of(self, role: ItemRole) -> list[Item]:
        return [item for item in self._rules.items.values() if item.role is role]

    def _best(self, kinds: Sequence[Item], count: int, amount: float = 0) -> list[Item]:
        """The one on offer, if any, that costs least for what it gives. More than `amount` is wasted."""

        def cost(item: Item) -> float:
            frames = self.offers[item.name].frames + count * (self._trip.coin * item.price + 300)
            return frames / (min(item.amount, amount) or 1) ** 1.5

        return sorted((item for item in kinds if item.name in self.offers), key=cost)[:1]

    def _top_up(
        self, kinds: Sequence[Item], wanted: int, worth: float, why: str, spare: int = 0
    ) -> Proposals:
        """A purchase for at most half of the funds. The `spare` ones put off the next."""
        held = sum(self._now.bag.get(item.name, 0) for item in kinds)
        if 2 * held >= wanted or not any(0 < item.price <= self.funds / 2 for item in kinds):
            return
        near = [
            one
            for one in kinds
            if one.name in self.offers and PURCHASE + self.offers[one.name].frames < worth
        ]
        for item in self._best(
            near, wanted, 0.6 * self._trip.strongest.max_hp * (kinds[0].role is ItemRole.HEAL)
        ):
            count = min(wanted + spare - held, self.funds // 2 // item.price)
            yield from self.buy(item, self._now.bag.get(item.name, 0) + count, why)

    def repels(self) -> Proposals:
        """Enough for the wild ground on the way, where that saves more frames than it costs."""
        trip, kinds = self._trip, self._of(ItemRole.REPEL)
        if not kinds or (self._now.limits and is_short(self._now, self._rules)):
            return
        rates = trip.encounter_rates(trip.goal)
        covered = sum(item.amount * self._now.bag[item.name] for item in trip.carried(ItemRole.REPEL))
        saving = WILD_BATTLE * sum(rates[covered:])
        if self.funds > WELL_OFF and not covered and trip.briefing.knows_story and not trip.gauntlet:
            saving += 2 * PURCHASE  # for the ways after this one
        for item in self._best(kinds, 3, 250) if saving > PURCHASE else ():
            count = ceil(1.3 * len(rates[covered:]) / item.amount)
            if saving > PURCHASE + self.offers[item.name].frames + count * trip.coin * item.price:
                count = min(count + SPARE_REPELS * (self.funds > WELL_OFF), self.funds // 2 // item.price)
                why = "Wild battles would only cost time."
                yield from self.buy(item, self._now.bag.get(item.name, 0) + count, why)

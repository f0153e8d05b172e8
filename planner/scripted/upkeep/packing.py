"""Packing: what to sell, store or throw away."""

from collections.abc import Iterator
from functools import cached_property

from ....bridge.creatures import Item, ItemRole
from ....bridge.facts import knows
from ....bridge.mechanics.remedies import free_places
from ....bridge.subgoals import Buy, Deposit, Discard, Sell, Store, Use
from ...options.party import party_options
from .trip import Proposals, Trip

SPARE_PLACES = 2  # kept free for gifts
TIDY_PLACES = 4  # with fewer free, what is spare is sold or stored in passing
STORAGE_WALK, SHOP_WALK = 35, 20  # steps
RESALE = 0.5  # of the price
WORTH_SELLING = 1000  # as a price
POWERFUL = 90  # a move that is kept for a member to come
_USEFULNESS = {
    ItemRole.CURE: 1,
    ItemRole.CAPTURE: 1,
    ItemRole.REPEL: 2,
    ItemRole.ESCAPE: 2,
    ItemRole.REVIVE: 2,
    ItemRole.HEAL: 3,
    ItemRole.BOOST: 3,
    ItemRole.RESTORE_PP: 3,
}
IRREPLACEABLE = 5


class Packing:
    """Proposes subgoals that free places in the bag, or raise money."""

    def __init__(self, trip: Trip) -> None:
        self._trip, self._now, self._rules = trip, trip.now, trip.rules
        self.free = free_places(trip.now.bag, trip.rules)

    def usefulness(self, item: Item) -> float:
        """0 for what is good only for its price."""
        if item.role is ItemRole.HEAL and item.amount < self._trip.strongest.max_hp / 5:
            return 0
        if (item.role is ItemRole.GROW and item.amount) or (item.role is ItemRole.CAPTURE and not item.price):
            return IRREPLACEABLE
        if item.role is ItemRole.REVIVE and self._now.limits:
            return 0
        if item.teaches and not self._trip.at_gauntlet:
            return 1.5 * (self._rules.moves[item.teaches].power >= POWERFUL)
        if self._trip.at_gauntlet and item.role in (ItemRole.CAPTURE, ItemRole.ESCAPE):
            return 0
        if self._trip.at_gauntlet and item.role is ItemRole.REPEL and not self._trip.crosses_wild_ground:
            return 0
        return _USEFULNESS.get(item.role, 0)

    @cached_property
    def spares(self) -> list[Item]:
        """What may be sold or thrown away, the least useful first. What was just bought may not."""
        trip = self._trip
        bought = {one.subgoal.item for one in trip.journal.recent if isinstance(one.subgoal, Buy)}
        kept = trip.needs.keep | trip.needs.stock.keys() | bought
        spare = (item for item in trip.carried(*ItemRole) if not item.permanent and item.name not in kept)
        return sorted(
            (item for item in spare if item.role is not ItemRole.KEY),
            key=lambda item: (4000 * self.usefulness(item) + self.proceeds(item), item.name),
        )

    @cached_property
    def valuables(self) -> list[Item]:
        """The spares that are good only for their price, the dearest first."""
        goods = (item for item in reversed(self.spares) if not self.usefulness(item))
        return [item for item in goods if self.proceeds(item) >= RESALE * WORTH_SELLING]

    def proceeds(self, item: Item) -> int:
        return int(RESALE * item.price) * self._now.bag[item.name]

    def has_room_for(self, item: Item) -> bool:
        """Whether it fits, or is of more use than something that could give way."""
        if (
            item.name in self._now.bag
            or not item.bulky
            or self.free > SPARE_PLACES * (not self._trip.at_gauntlet)
        ):
            return True
        worse = (one for one in self.spares if one.bulky and self.usefulness(one) < self.usefulness(item))
        return any(worse) or (self._trip.at_gauntlet and any(self._spent_keys()))

    def tidy(self) -> Proposals:
        """Sales and storage in passing, and whatever it takes to keep room for gifts."""
        trip, why = self._trip, "A full bag takes no gifts."
        if self.free >= TIDY_PLACES or (trip.is_shut_in and trip.at_gauntlet):
            return
        if trip.steps(Deposit(member=0)) <= STORAGE_WALK:
            yield from ((Store(item=item.name), why) for item in self._spent_keys())
        for item in self.valuables:
            if item.bulky and trip.steps(Sell(item=item.name)) <= SHOP_WALK:
                yield Sell(item=item.name), "It is of no use, and a shop is right here."
        if self.free < SPARE_PLACES and not trip.at_gauntlet:
            yield from self.free_a_place(why)

    def free_a_place(self, why: str) -> Proposals:
        trip = self._trip
        stores = [(Store(item=item.name), why) for item in self._spent_keys()]
        for item in (one for one in self.spares if one.bulky):
            if self.usefulness(item) > 1:
                yield from stores
            if item.price and trip.steps(Sell(item=item.name)) <= SHOP_WALK:
                yield Sell(item=item.name), why
            if item.role is ItemRole.GROW and not self._now.limits:
                yield Use(item=item.name, member=self._now.party.index(trip.strongest)), why
            yield Discard(item=item.name), why
        yield from stores

    def raise_money(self, shop: str | None, why: str) -> Proposals:
        yield from ((Sell(item=item.name, thing=shop), why) for item in self.valuables)

    def _spent_keys(self) -> Iterator[Item]:
        """What cannot be thrown away, and is not needed any more."""
        trip, now = self._trip, self._now
        if not trip.briefing.knows_story and not trip.needs.knows_keys:
            listed = (one.subgoal for one in party_options(trip.briefing, trip.situation))
            yield from (self._rules.items[one.item] for one in listed if isinstance(one, Store))
            return
        for item in trip.carried(ItemRole.KEY, ItemRole.TEACH):
            ability = self._rules.moves[item.teaches].ability if item.teaches else None
            if ability:  # where creatures die, a move may have to be taught again
                spent = knows(ability) in now.facts and (now.limits is None or trip.at_gauntlet)
            else:
                spent = trip.at_gauntlet or (trip.needs.knows_keys and item.name not in trip.needs.keep)
            if item.bulky and item.permanent and spent:
                yield item

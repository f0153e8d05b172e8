"""Finds: items on the ground, gifts and lessons on sale, where they are worth their detour."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from ....bridge.creatures import Item, ItemRole
from ....bridge.facts import has
from ....bridge.geography import ThingKind
from ....bridge.mechanics.remedies import worth_holding
from ....bridge.outcomes import Cause
from ....bridge.subgoals import Buy, PickUp, Subgoal
from ...options.world import deed_options
from .packing import RESALE, Packing
from .shopping import PURCHASE, Shopping
from .teaching import lesson_gain
from .trip import Proposals, Trip

# In frames: what a find is worth, and what it costs beside the walk.
LESSON, RIDE, SURE_BALL, HELD, PP = 30_000, 30_000, 3000, 2500, 1500
PRECIOUS = 5000  # room is made for a find that is worth this much
PICKING_UP, TEACHING, EXTRA_TRAINER = 350, 800, 1700
WHOLE_BATTLE = 2500  # in place of the last, for a party that has no use for the experience
SHORT = 100  # coins for each of the strongest member's levels, below which an item is worth its price
LAST_SUPPLIES = 3  # multiplies that, and the worth of money, before the gauntlet
FARTHEST = 3500  # frames of detour, for any but a ride: the way may pass nearer to it later
_MISHAPS = (Cause.WORN_OUT, Cause.STALE, Cause.LOST_BATTLE)
ENOUGH_PP = 4  # items


class Find(NamedTuple):
    """A known way to get an item."""

    item: Item
    subgoal: Subgoal
    price: int = 0


class Finds:
    """Proposes detours for items. Without the backbone, a planner does not know what lies where."""

    def __init__(self, trip: Trip, packing: Packing, shopping: Shopping) -> None:
        self._trip, self._packing, self._shopping = trip, packing, shopping

    def sources(self, wanted: Callable[[Item], object]) -> Iterator[Find]:
        """Those in reach for the `wanted` items that have not been tried in vain."""
        trip, items = self._trip, self._trip.rules.items
        if trip.now.steps_left is not None:
            return
        names = {name for name, item in items.items() if wanted(item)}
        found = [
            Find(items[name], PickUp(thing=thing.id))
            for thing in trip.known.things
            if thing.kind is ThingKind.ITEM and thing.id not in trip.needs.later
            for name in trip.known.contents(thing)
            if name in names
            and not trip.atlas.areas[thing.position.area].preserve
            and trip.reach.to_thing(thing.id) is not None
        ]
        for option in deed_options(trip.briefing, trip.situation):
            if option.deed and getattr(option.subgoal, "thing", None) not in trip.needs.later:
                given = (fact.removeprefix(has("")) for fact in option.deed.gives)
                found += (Find(items[name], option.subgoal) for name in given if name in names)
        for find in found:
            last = trip.journal.last(find.subgoal)
            if last is None or (last.cause in _MISHAPS and last.failures < 2):
                yield find
        # The shops are looked at only for a move that would help, since that takes a search for each.
        on_sale = {name for shop in trip.known.services(ThingKind.SHOP) for name in shop.stock} & names
        if not any(lesson_gain(trip, one, items[name]) for name in sorted(on_sale) for one in trip.fighters):
            return
        for item, shop, _ in self._shopping.offers.values():
            if (
                item.teaches
                and item.name in names
                and item.name not in trip.now.bag
                and item.price <= trip.now.money - trip.needs.money
            ):
                yield Find(item, Buy(item=item.name, thing=shop), item.price)

    def frames(self, find: Find) -> float:
        """What it costs to get it. Infinite if a hard battle bars the way."""
        trip = self._trip
        if not trip.can(find.subgoal) or not trip.is_passable(find.subgoal):
            return inf
        errand = PURCHASE + trip.coin * find.price if find.price else PICKING_UP
        battle = WHOLE_BATTLE if trip.needs.avoid_trainers else EXTRA_TRAINER
        return errand + trip.frames(find.subgoal) + battle * trip.extra_trainers(find.subgoal)

    def worthwhile(self) -> Proposals:
        """Those before the next stop that pay, the nearest first."""
        trip, found = self._trip, list[Find]()
        beyond = trip.steps(trip.stop) if trip.stop else inf
        for find in self.sources(lambda _: True):
            if trip.steps(find.subgoal) >= beyond:
                continue
            if trip.frames(find.subgoal) > FARTHEST and not (
                trip.gauntlet or find.item.role is ItemRole.RIDE
            ):
                continue
            worth = self._worth(find)
            pays = worth > PICKING_UP + trip.frames(find.subgoal) and worth > self.frames(find)
            if (
                pays
                and find.subgoal.key != trip.goal.key
                and (worth >= PRECIOUS or self._packing.has_room_for(find.item))
            ):
                found.append(find)
        for find in sorted(found, key=lambda find: trip.steps(find.subgoal)):
            yield from self.fetch(find, f"{find.item.name} is worth the detour.")

    def fetch(self, find: Find, why: str) -> Proposals:
        if self._packing.free > 0 or not find.item.bulky or find.item.name in self._trip.now.bag:
            yield find.subgoal, why
        else:
            yield from self._packing.free_a_place(f"It makes room for {find.item.name}.")

    def _worth(self, find: Find) -> float:
        trip, item = self._trip, find.item
        need = LAST_SUPPLIES if trip.gauntlet else 1
        is_short = self._shopping.funds < need * SHORT * trip.strongest.level and not find.price
        resale = is_short * (need * trip.coin * RESALE * item.price - PURCHASE)
        match item.role:
            case ItemRole.TEACH:
                gain = 0 if item.name in trip.now.bag else lesson_gain(trip, trip.strongest, item)
                return max(LESSON * gain - TEACHING, resale)
            case ItemRole.RIDE:
                return RIDE
            case ItemRole.GROW if item.amount:
                return trip.profile.candy * item.amount
            case ItemRole.CAPTURE if not item.price:
                standing = (one for one in trip.known.things if one.kind is ThingKind.CREATURE)
                levels = (foe.level for one in standing for foe in trip.known.team(one))
                return SURE_BALL * any(level >= 0.9 * trip.strongest.level for level in levels)
            case ItemRole.HOLD if worth_holding(trip.strongest, item, trip.rules):
                return HELD
            case ItemRole.RESTORE_PP:
                held = sum(trip.now.bag[one.name] for one in trip.carried(ItemRole.RESTORE_PP))
                return PP * (held < ENOUGH_PP)
            case ItemRole.HEAL | ItemRole.REVIVE if self._packing.usefulness(item):
                return trip.coin * item.price
            case _:
                return resale

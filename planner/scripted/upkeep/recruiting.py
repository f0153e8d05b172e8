"""Recruiting: the creatures that could join the party as fighters, and what each would cost."""

from collections.abc import Iterator
from math import ceil, inf
from typing import NamedTuple

from ....bridge.creatures import Creature, Item, ItemRole
from ....bridge.facts import holds
from ....bridge.geography import ThingKind
from ....bridge.mechanics.grinding import BATTLE, STEP, TURN
from ....bridge.subgoals import Catch, Subgoal, Withdraw
from ...options.stranded import spare_members
from ...options.world import deed_options
from .finds import EXTRA_TRAINER, Finds
from .shopping import Shopping
from .trip import Proposals, Trip

MOST_THROWS = 12  # on average; a creature that takes more is left alone
# Until the first creature has this level, any wild one looks as good for the next battle, and would then
# take its place for the rest of the game.
GROWN = 14
REMOTE = 1.5  # multiplies the walk: strong creatures live behind puzzles and wild ground
STORAGE = 900  # frames at a PC
WILD_BATTLE = 1000  # frames, for one with the wrong species


class Recruit(NamedTuple):
    """A creature that can be had."""

    creature: Creature
    subgoal: Subgoal
    search: float = 0.0  # the frames to meet it, once there
    wild: bool = False


class Recruiting:
    """Lists recruits from storage, gifts, standing creatures and known wild ground."""

    def __init__(self, trip: Trip, shopping: Shopping, finds: Finds) -> None:
        self._trip, self._shopping, self._finds = trip, shopping, finds

    def candidates(self, least: int) -> Iterator[Recruit]:
        """Those in reach that have at least this level, and more than any member of their species."""
        trip, owned = self._trip, {one.species for one in self._trip.fighters}
        for one in self._all(least):
            new = one.creature
            if new.level < least or new.species in owned:
                continue
            has_equal = any(own.species == new.species and own.level >= new.level for own in trip.now.party)
            if not has_equal and trip.can(one.subgoal):
                yield one

    def frames(self, recruit: Recruit) -> float:
        """What it costs to get it into the party. Infinite if that cannot be done."""
        trip = self._trip
        if not trip.is_safe(recruit.subgoal):
            return inf
        frames = REMOTE * trip.frames(recruit.subgoal) + recruit.search + STORAGE * self._is_full
        frames += EXTRA_TRAINER * trip.extra_trainers(recruit.subgoal)
        if self._is_full and not any(self._make_place("")):
            return inf
        return frames + (min(self._balls(recruit), default=(inf,))[0] if recruit.wild else STORAGE)

    def steps(self, recruit: Recruit, why: str) -> Proposals:
        if self._is_full:
            yield from self._make_place(why)
        elif recruit.wild and (errands := min(self._balls(recruit), key=lambda way: way[0])[2]):
            yield from errands
        else:
            yield recruit.subgoal, why

    @property
    def _is_full(self) -> bool:
        return self._trip.now.places_taken >= self._trip.rules.party_size

    def _all(self, least: float) -> Iterator[Recruit]:
        trip, rules = self._trip, self._trip.rules
        for index, one in enumerate(trip.now.stored):
            if one.hp:
                yield Recruit(one, Withdraw(index=index))
        for option in deed_options(trip.briefing, trip.situation):
            if option.deed and option.deed.gift:
                yield Recruit(rules.typical(*option.deed.gift), option.subgoal)
        # One that a deed is about may not fight before that deed's conditions hold.
        waiting = (one for one in trip.briefing.backbone.deeds if not holds(one.needs, trip.now.facts))
        not_yet = {getattr(deed.subgoal, "thing", None) for deed in waiting}
        spent = trip.now.limits.spent if trip.now.limits else ()
        for thing in (
            one for one in trip.known.things if one.id not in not_yet and one.position.area not in spent
        ):
            for one in trip.known.team(thing) if thing.kind is ThingKind.CREATURE else ():
                yield Recruit(
                    rules.typical(*one), Catch(species=(one.species,), thing=thing.id), BATTLE, True
                )
        # Under Nuzlocke rules a first encounter is not chosen.
        for area in () if trip.now.limits or trip.strongest.level < GROWN else trip.atlas.areas.values():
            wild = [] if area.preserve or not area.encounter_rate else trip.known.wild(area.id)
            for species in sorted({one.species for one in wild if one.level >= least}):
                met = [one for one in wild if one.species == species]
                share = sum(one.chance for one in met)
                level = round(sum(one.chance * one.level for one in met) / share)
                search = (STEP / area.encounter_rate + WILD_BATTLE) / share
                yield Recruit(
                    rules.typical(species, level), Catch(species=(species,), area=area.id), search, True
                )

    def _balls(self, recruit: Recruit) -> Iterator[tuple[float, str, list[tuple[Subgoal, str]]]]:
        """For each kind of ball: the frames to get and throw enough, its name, and the errands for that."""
        trip, why = self._trip, f"It takes balls to catch {recruit.creature.species}."

        def throws(ball: Item) -> float:
            return 1 / (trip.rules.catch_chance(recruit.creature, ball.name) or 1e-9)

        for ball in (one for one in trip.rules.items.values() if one.role is ItemRole.CAPTURE):
            if (usual := throws(ball)) > MOST_THROWS:
                continue
            wanted, held = ceil(2.5 * usual - 1.5), trip.now.bag.get(ball.name, 0)
            frames = usual * (2 * TURN + trip.coin * ball.price)
            if held >= wanted:
                yield frames, ball.name, []
            elif ball.name in self._shopping.offers and (wanted - held) * ball.price <= self._shopping.funds:
                if errands := list(self._shopping.buy(ball, wanted, why)):
                    yield frames + self._shopping.frames([ball.name]), ball.name, errands
            elif wanted == 1:
                for find in self._finds.sources(ball.__eq__):
                    yield frames + self._finds.frames(find), ball.name, list(self._finds.fetch(find, why))

    def _make_place(self, why: str) -> Proposals:
        spare = spare_members(self._trip.briefing, self._trip.situation)
        return ((one, why) for one in spare if self._trip.can(one))

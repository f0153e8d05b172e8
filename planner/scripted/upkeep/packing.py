"""What the walkthrough sells, stores and throws away."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from ....bridge.creatures import Item, ItemRole, Rulebook
from ....bridge.facts import knows
from ....bridge.mechanics.remedies import carried, free_places
from ....bridge.story import RouteStep
from ....bridge.subgoals import Deposit, Discard, Sell, Subgoal
from ...base import Situation

Proposals: TypeAlias = Iterator[tuple[Subgoal, str]]  # each with its reason, the most pressing first

SPARE_PLACES = 2
TIDY_PLACES = 5  # with fewer free, spent keys go to storage
STORAGE_WALK = 30  # steps
WORTH_SELLING = 2000
_USEFULNESS = {
    ItemRole.CURE: 1,
    ItemRole.REPEL: 1,
    ItemRole.HEAL: 2,
    ItemRole.REVIVE: 2,
    ItemRole.BOOST: 3,
    ItemRole.RESTORE_PP: 4,  # no shop sells it
}


class Packing:
    """Proposes subgoals that free places in the bag. `ahead` is the rest of the route."""

    def __init__(self, rules: Rulebook, situation: Situation, ahead: Sequence[RouteStep]) -> None:
        self._rules, self._reach, self._now = rules, situation.reach, situation.snapshot
        self._ahead, self._step, self._lead = ahead, ahead[0], situation.snapshot.party[0]

    def uncalled_for(self) -> list[Item]:
        """The items in the bag that no step ahead names."""
        named = {
            name for step in self._ahead for name in (*step.stock, *step.keep, vars(step.subgoal).get("item"))
        }
        return [item for item in carried(self._now.bag, self._rules, *ItemRole) if item.name not in named]

    def spares(self) -> list[Item]:
        """What can be sold or thrown away, the least useful first."""

        def use(item: Item) -> tuple[int, int]:
            weak = item.role is ItemRole.HEAL and item.amount < self._lead.max_hp / 4
            return 0 if weak else _USEFULNESS.get(item.role, 0), item.price * self._now.bag[item.name]

        return sorted((item for item in self.uncalled_for() if not item.permanent), key=use)

    def _spent_keys(self) -> Iterator[Item]:
        for item in self.uncalled_for():
            ability = self._rules.moves[item.teaches].ability if item.teaches else None
            # Where creatures die, a move may have to be taught again.
            taught = ability and knows(ability) in self._now.facts and self._now.limits is None
            if item.bulky and item.permanent and (item.role is ItemRole.KEY or taught):
                yield item

    def valuables(self) -> list[Item]:
        """Spare items that are good only for their price."""
        goods = (ItemRole.OTHER, ItemRole.TEACH)
        return [item for item in self.spares() if item.role in goods and item.price >= WORTH_SELLING]

    def cash_in(self) -> Proposals:
        """Sales of valuables, if the player is at a shop."""
        for item in self.valuables():
            if self._reach.to_subgoal(Sell(item=item.name)) == 0:
                yield Sell(item=item.name), "It is of no use, and a shop is right here."

    def make_room(self) -> Proposals:
        why, storage = "A full bag takes no gifts.", self._reach.to_subgoal(Deposit(member=0))
        free = free_places({**self._now.bag, **self._step.stock}, self._rules)
        if free < TIDY_PLACES and storage is not None and storage <= STORAGE_WALK:
            yield from ((Discard(item=item.name), why) for item in self._spent_keys())
        for item in (one for one in self.spares() if one.bulky) if free < SPARE_PLACES else ():
            if item.price and (self._reach.to_subgoal(Sell(item=item.name)) or 0) <= 20:
                yield Sell(item=item.name), why
            yield Discard(item=item.name), why

"""The walkthrough's upkeep before a step of the route: health, room, moves, levels and stock."""

from collections.abc import Callable, Sequence
from itertools import chain

from ....bridge.creatures import Item, ItemRole, Status
from ....bridge.facts import Ability, knows
from ....bridge.mechanics.grinding import fully_healed, opponents, training_areas
from ....bridge.mechanics.matchups import expected_damage
from ....bridge.mechanics.party_health import WORN_OUT, attack_pp, party_health, strongest
from ....bridge.mechanics.remedies import carried, cure_for, potion_for, worth_holding
from ....bridge.story import RouteStep
from ....bridge.subgoals import (
    Buy,
    Catch,
    Deposit,
    Heal,
    Lead,
    Sell,
    Subgoal,
    TalkTo,
    Train,
    Use,
    Withdraw,
    rested,
)
from ...base import Briefing, Decision, Situation
from .nuzlocke import Precautions
from .packing import Packing, Proposals
from .teaching import STRONG_MOVE, worth_teaching

HEALER_WALKS = ((WORN_OUT + 0.05, 700), (0.5, 150), (0.75, 45))  # health, and steps to a healer
SHOP_WALK = 260
BALLS = 8
MOST_EXTRA_LEVELS = 5  # above what a step names, for a creature that its trainer has the better of


class Preparation:
    """Proposes the upkeep that the route's next step needs.

    `ahead` is the rest of the route, from that step on. `allowed` filters the proposals. It adds to
    `arranged` whatever should not be proposed again for this step.
    """

    def __init__(
        self,
        briefing: Briefing,
        situation: Situation,
        ahead: Sequence[RouteStep],
        allowed: Callable[[Subgoal], bool],
        arranged: list[str],
    ) -> None:
        """`ahead` starts with the step in hand. This adds to `arranged` what needs no second look."""
        self._atlas, self._rules, self._reach = briefing.atlas, briefing.rulebook, situation.reach
        self._now, self._ahead, self._step = situation.snapshot, ahead, ahead[0]
        self._packing = Packing(briefing.rulebook, situation, ahead)
        self._allowed, self._arranged = allowed, arranged
        self._lead = self._now.party[0]
        self._care = Precautions(briefing, situation, self._step.subgoal) if self._now.limits else None

    def next(self, level: int, worn_out: bool) -> Decision | None:
        """The most pressing upkeep, or None if the party is ready. `level` is the one to train to."""
        care = self._care
        proposals = chain(
            self._order(),
            care.recover() if care else self._recover(worn_out),
            self._improve(),
            self._packing.cash_in(),
            self._packing.make_room(),
            self._once_each(care.supply()) if care else (),
            care.recruit() if care else (),
            *map(self._gain, self._step.abilities),
            self._stock(ItemRole.CURE),
            self._train_ahead(care, level) if care else self._train(level),
            self._earn(self._step.money),
            self._stock(*ItemRole),
            () if care else self._catch_up(),
            self._rest(),
        )
        return next((Decision(subgoal, why) for subgoal, why in proposals if self._allowed(subgoal)), None)

    def _carried(self, *roles: ItemRole) -> list[Item]:
        return carried(self._now.bag, self._rules, *roles)

    def _once_each(self, proposals: Proposals) -> Proposals:
        for subgoal, why in proposals:
            if why not in self._arranged:
                self._arranged.append(why)
                yield subgoal, why

    def _order(self) -> Proposals:
        if (member := strongest(self._now)) > 0:
            yield Lead(member=member), "The strongest fights first."

    def _first_aid(self, below: float) -> Proposals:
        lead, bag, why = self._lead, self._now.bag, "No healer is near."
        left, full = attack_pp(lead, self._rules)
        if not lead.hp:
            remedies = [] if self._care else self._carried(ItemRole.REVIVE)[:1]
        else:
            remedies = [
                cure_for(lead, bag, self._rules),
                potion_for(lead, bag, self._rules) if lead.hp < below * lead.max_hp else None,
                *(self._carried(ItemRole.RESTORE_PP)[:1] if left < below * full / 2 else ()),
            ]
        for item in filter(None, remedies):
            yield Use(item=item.name, member=0), why

    def _recover(self, worn_out: bool) -> Proposals:
        health, steps = party_health(self._now, self._rules), self._reach.to_subgoal(Heal())
        if steps is not None and any(health < below and steps <= walk for below, walk in HEALER_WALKS[1:]):
            yield Heal(), "The party is worn, and a healer is near."
        if health < 0.5 or self._lead.status is Status.POISONED:
            yield from self._first_aid(0.5)
        if steps is not None and (worn_out or health < HEALER_WALKS[0][0]) and steps <= HEALER_WALKS[0][1]:
            yield Heal(), "The party is too weak to go on."

    def _improve(self) -> Proposals:
        for item in self._carried(ItemRole.TEACH):
            if item.name not in self._arranged:
                if worth_teaching(self._lead, self._rules.moves[item.teaches or ""], self._rules):
                    yield Use(item=item.name, member=0), f"{item.teaches} is better than a move that it has."
                self._arranged.append(item.name)
        for item in self._carried(ItemRole.HOLD):
            if worth_holding(self._lead, item, self._rules):
                yield Use(item=item.name, member=0), f"{item.name} only helps when it is held."
        for item in self._packing.uncalled_for():
            if item.role is ItemRole.GROW:
                yield Use(item=item.name, member=0), f"{item.name} does no good in the bag."

    def _gain(self, ability: Ability) -> Proposals:
        """Ways to get the ability: teach a member, or withdraw or catch one that can learn it."""
        now, rules = self._now, self._rules
        if knows(ability) in now.facts:
            return
        for item in self._carried(ItemRole.TEACH):
            move = rules.moves[item.teaches or ""]
            if move.ability is not ability:
                continue
            why = f"The way on needs {move.name}."
            learners = [
                n for n, one in enumerate(now.party) if move.name in rules.species[one.species].teachable
            ]
            for member in learners[::-1]:
                if member or move.power >= STRONG_MOVE:
                    yield Use(item=item.name, member=member), why
            for index, one in enumerate(now.stored if self._care else ()):
                if move.name in rules.species[one.species].teachable:
                    yield from self._make_place(why)
                    yield Withdraw(index=index), why
            wild = {one.species for area in self._atlas.areas.values() for one in area.wild}
            able = tuple(sorted(name for name in wild if move.name in rules.species[name].teachable))
            if able and self._allowed(Catch(species=able)):
                yield from self._catch(able, why)
            for member in learners:
                yield Use(item=item.name, member=member), why

    def _make_place(self, why: str) -> Proposals:
        now, rules = self._now, self._rules
        if now.places_taken >= rules.party_size:
            idle = [
                (one.level, place)
                for place, one in enumerate(now.party)
                if place and not any(rules.moves[move.name].ability for move in one.moves)
            ]
            for _, member in sorted(idle):
                yield Deposit(member=member), f"{why} There must be room for one that can learn it."

    def _catch(self, species: tuple[str, ...], why: str) -> Proposals:
        now, rules = self._now, self._rules
        yield from self._make_place(why)
        if self._carried(ItemRole.CAPTURE):
            yield Catch(species=species), f"{why} One that can learn it must be caught."
        offers = [
            (steps + item.price / 10, item)
            for item in rules.items.values()
            if item.role is ItemRole.CAPTURE
            and (steps := self._reach.to_subgoal(Buy(item=item.name))) is not None
        ]
        for _, ball in sorted(offers, key=lambda offer: offer[0])[:1]:
            yield from self._earn(3 * ball.price)
            if count := min(BALLS, now.money // ball.price):
                yield Buy(item=ball.name, count=count), f"{why} One that can learn it must be caught."

    def _challenges(self, least_pay: float, why: str) -> Proposals:
        for pay, trainer in sorted(opponents(self._now, self._atlas, self._rules, self._reach), reverse=True):
            # Those whom the route meets later may start a part of the story too early.
            if pay > least_pay and all(vars(step.subgoal).get("thing") != trainer for step in self._ahead):
                if self._care and not self._care.is_safe_to_challenge(trainer):
                    continue
                if party_health(self._now, self._rules) < 0.65:
                    yield Heal(), "The next fight needs a fit party."
                yield TalkTo(thing=trainer, until=(f"beaten:{trainer}",)), why

    def _is_outmatched(self) -> bool:
        """Whether the step's trainer should win, even against the potions in the bag."""
        lead, thing = (
            fully_healed(self._lead),
            self._atlas.things.get(vars(self._step.subgoal).get("thing") or ""),
        )
        if thing is None or not thing.party:
            return False
        potions = sum(
            min(item.amount, lead.max_hp / 2) * self._now.bag[item.name]
            for item in self._carried(ItemRole.HEAL)
        )
        harm = expected_damage(lead, [self._rules.typical(*one) for one in thing.party], self._rules)
        return harm > 0.9 * lead.max_hp + min(potions, 3 * lead.max_hp) / 2

    def _catch_up(self) -> Proposals:
        if self._lead.level < self._step.level + MOST_EXTRA_LEVELS and self._is_outmatched():
            yield from self._train(self._lead.level + 1)

    def _train(self, level: int) -> Proposals:
        if self._lead.level >= level or self._reach.to_subgoal(Train(level=level)) is None:
            return
        why = f"The next step calls for level {level}."
        wild = max(training_areas(self._now, self._atlas, self._rules, self._reach), default=(0.0, ""))[0]
        yield from self._challenges(wild, why)
        yield Train(level=self._lead.level + 1), why

    def _train_ahead(self, care: Precautions, least: int) -> Proposals:
        if self._lead.level < (level := care.level_needed(least)) and care.grounds:
            why = f"The fights ahead could kill it below level {level}."
            yield from self._challenges(care.grounds[0][0], why)
            yield from care.train(level, why)

    def _earn(self, money: int) -> Proposals:
        if self._now.money < money:
            why = f"The next step costs {money}."
            for item in sorted(
                self._packing.spares(), key=lambda item: -item.price * self._now.bag[item.name]
            ):
                if item.price:
                    yield Sell(item=item.name), why
            yield from self._challenges(0.0, why)

    def _stock(self, *roles: ItemRole) -> Proposals:
        now = self._now
        for name, wanted in self._step.stock.items():
            if f"buy {name}" in self._arranged or self._rules.items[name].role not in roles:
                continue
            if self._care and self._rules.items[name].role is ItemRole.REVIVE:
                continue
            held, price = now.bag.get(name, 0), self._rules.items[name].price
            steps = self._reach.to_subgoal(Buy(item=name))
            if held < wanted and steps is not None and steps <= SHOP_WALK:
                if now.money < price * (wanted - held):
                    yield from (
                        (Sell(item=item.name), f"It pays for {name}.") for item in self._packing.valuables()
                    )
                if (count := min(wanted - held, (now.money - self._step.money) // max(1, price))) > 0:
                    yield Buy(item=name, count=held + count), "The next step calls for it."
            self._arranged.append(f"buy {name}")

    def _rest(self) -> Proposals:
        if not self._step.rest or "rest" in self._arranged:
            return
        steps = self._reach.to_subgoal(Heal())
        if steps is not None and steps <= HEALER_WALKS[0][1]:
            if not rested(self._lead) and (party_health(self._now, self._rules) < 0.9 or steps < 80):
                yield Heal(), "The next step is a hard one."
        else:
            yield from self._first_aid(0.85)
        self._arranged.append("rest")

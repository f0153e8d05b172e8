"""Upkeep under Nuzlocke rules: health, supplies, and levels for the fights ahead."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ....bridge.creatures import Creature, Item, ItemRole, Status
from ....bridge.facts import beaten, gone
from ....bridge.geography import Thing, ThingKind
from ....bridge.mechanics.grinding import fully_healed, safe_training_areas
from ....bridge.mechanics.party_health import TIRED, attack_pp, party_health, strongest
from ....bridge.mechanics.remedies import carried, cure_for, free_places, potion_for
from ....bridge.mechanics.risk import faint_probability
from ....bridge.mechanics.trainers import opponent
from ....bridge.nuzlocke.referee import highest_level
from ....bridge.nuzlocke.team import wanted_species
from ....bridge.subgoals import Buy, Catch, Heal, Subgoal, Train, Use, rested
from ...base import Briefing, Situation
from .packing import Proposals

ACCEPTABLE_RISK = 0.01  # the chance to faint against one trainer, if no item were used
RISK_WITH_POTIONS = 0.06
MOST_LEAD = 11  # levels over a trainer's highest, past which training is not the answer
OUTCLASSED = 1.5  # levels, as a ratio, at which a trainer is sought out in an area that was never seen
BELOW_CAP = 2  # levels left free for what is gained on the way to a leader
NEXT_DOOR, NEAR, FAR = 45, 130, 700  # steps
BALLS, POTIONS, CURES = 5, 4, 2


class Precautions:
    """Proposes the subgoals that make it safe to go for `goal`, the planner's next subgoal."""

    def __init__(self, briefing: Briefing, situation: Situation, goal: Subgoal) -> None:
        assert situation.snapshot.limits is not None
        self._atlas, self._rules, self._reach = briefing.atlas, briefing.rulebook, situation.reach
        self._now, self._limits, self._goal = situation.snapshot, situation.snapshot.limits, goal
        self._seen = situation.journal.areas_seen
        self._place = strongest(self._now)
        self._fighter = self._now.party[self._place]

    def recover(self) -> Proposals:
        """Healing and cures, where poison or the next fight could kill."""
        now, fighter = self._now, self._fighter
        steps = self._reach.to_subgoal(Heal())
        steps = FAR + 1 if steps is None else steps
        if steps <= NEXT_DOOR and any(
            one.status is not Status.NONE or one.hp < one.max_hp / 2 for one in now.party
        ):
            yield Heal(), "Someone is hurt, and a healer is next door."
        for place, one in enumerate(now.party):
            if one.status is Status.POISONED:
                if cure := cure_for(one, now.bag, self._rules):
                    yield Use(item=cure.name, member=place), "Poison kills on the road."
                elif steps <= FAR:
                    yield Heal(), "Poison kills on the road."
        if rested(fighter) or not (party_health(now, self._rules) < TIRED or self._rest_would_help()):
            return
        why = "The next fight could kill it as it is."
        if steps <= NEAR:
            yield Heal(), why
        potion = potion_for(fighter, now.bag, self._rules) if fighter.hp < 0.85 * fighter.max_hp else None
        for item in filter(None, (cure_for(fighter, now.bag, self._rules), potion)):
            yield Use(item=item.name, member=self._place), why
        if steps <= FAR:
            yield Heal(), why
        left, full = attack_pp(fighter, self._rules)
        for item in carried(now.bag, self._rules, ItemRole.RESTORE_PP) if left < full / 4 else ():
            yield Use(item=item.name, member=self._place), why

    def supply(self) -> Proposals:
        """Purchases of balls, cures and potions. The first ball is worth a long walk: it starts the rules."""
        items, full = self._rules.items.values(), self._fighter.max_hp
        balls = [item for item in items if item.role is ItemRole.CAPTURE]
        if not self._limits.in_force:
            yield from self._top_up(balls, BALLS, FAR, "The rules begin with the first ball.")
        cures = [item for item in items if item.role is ItemRole.CURE and Status.POISONED in item.cures]
        yield from self._top_up(cures, CURES, NEXT_DOOR, "Poison kills on the road.")
        potions = [item for item in items if item.role is ItemRole.HEAL and item.amount >= full / 4]
        yield from self._top_up(potions, POTIONS, NEXT_DOOR, "Healing items are low.")
        if wanted_species(self._rules.species, self._now, self._rules):
            yield from self._top_up(balls, BALLS, NEXT_DOOR, "A first encounter does not come again.")

    def recruit(self) -> Proposals:
        """A catch, for a party that has all grown past the level cap."""
        cap = self._limits.level_cap
        if cap and self._fighter.level > cap and carried(self._now.bag, self._rules, ItemRole.CAPTURE):
            wild = (one for area in self._atlas.areas.values() for one in area.wild)
            if species := tuple(sorted({one.species for one in wild if one.level <= cap})):
                yield Catch(species=species), f"Only a creature of level {cap} or less may face the leader."

    def level_needed(self, least: int = 0) -> int:
        """The level to train to, within the cap: one more while a trainer ahead could kill the fighter."""
        fighter, cap = fully_healed(self._fighter), self._limits.level_cap
        if any(
            fighter.level < highest_level(trainer) + MOST_LEAD
            and self._faint_probability(fighter, trainer) > self._acceptable_risk
            for trainer in self._ahead
        ):
            least = max(least, fighter.level + 1)
        at_the_door = vars(self._goal).get("thing") in self._limits.leaders
        return min(least, 100 if cap is None else cap if at_the_door else cap - BELOW_CAP)

    def train(self, level: int, why: str) -> Proposals:
        if self._place == 0 and self._fighter.level < level:
            for _, area in self.grounds:
                yield Train(level=self._fighter.level + 1, area=area), why

    @cached_property
    def grounds(self) -> list[tuple[float, str]]:
        """Safe areas to train in, the best first.

        Visited ones are preferred, since the way to another may hold a fight that is not in the atlas.
        """
        unseen = self._atlas.areas.keys() - self._seen
        found = safe_training_areas(self._now, self._atlas, self._rules, self._reach, unseen)
        return sorted(
            found or safe_training_areas(self._now, self._atlas, self._rules, self._reach), reverse=True
        )

    def is_safe_to_challenge(self, trainer: str) -> bool:
        thing = self._atlas.things[trainer]
        known = thing.position.area in self._seen or self._fighter.level >= OUTCLASSED * highest_level(thing)
        if not known or trainer in self._limits.leaders:
            return False
        tired = replace(self._fighter, hp=min(self._fighter.hp, int(TIRED * self._fighter.max_hp)))
        return self._faint_probability(tired, thing) < ACCEPTABLE_RISK

    @cached_property
    def _ahead(self) -> list[Thing]:
        """Unbeaten trainers who may be on the way: those nearer than the goal, or in its area."""
        end, steps = self._reach.arrival(self._goal), self._reach.to_subgoal(self._goal)
        if end is None or steps is None:
            return []
        target = vars(self._goal).get("thing")
        return [
            thing
            for thing in self._unbeaten()
            if thing.id == target or thing.id not in self._limits.leaders
            if (to_thing := self._reach.to_thing(thing.id)) is not None
            and (thing.id == target or to_thing <= steps or thing.position.area == end.area)
        ]

    def _unbeaten(self) -> Iterator[Thing]:
        for thing in self._atlas.things.values():
            fights = thing.kind in (ThingKind.TRAINER, ThingKind.CREATURE) and thing.party
            if fights and self._now.facts.isdisjoint((beaten(thing.id), gone(thing.id))):
                yield thing

    @cached_property
    def _acceptable_risk(self) -> float:
        potions = carried(self._now.bag, self._rules, ItemRole.HEAL)
        mends = sum(min(item.amount, self._fighter.max_hp) * self._now.bag[item.name] for item in potions)
        return (
            RISK_WITH_POTIONS
            if self._limits.battle_items and mends >= self._fighter.max_hp
            else ACCEPTABLE_RISK
        )

    def _faint_probability(self, fighter: Creature, trainer: Thing) -> float:
        other = opponent(trainer, self._now, self._rules)
        return faint_probability(fighter, other.team if other else (), self._rules)

    def _rest_would_help(self) -> bool:
        fighter, fresh = self._fighter, fully_healed(self._fighter)
        return any(
            (danger := self._faint_probability(fighter, trainer)) > self._acceptable_risk
            and danger > self._faint_probability(fresh, trainer) + ACCEPTABLE_RISK
            for trainer in self._ahead
        )

    def _top_up(self, kinds: list[Item], wanted: int, walk: int, why: str) -> Proposals:
        """A purchase once half of the stock is gone: the cheapest kind, for at most half of the money."""
        now = self._now
        held = sum(now.bag.get(item.name, 0) for item in kinds)
        for item in sorted(kinds, key=lambda item: item.price) if 2 * held <= wanted else ():
            count = item.price and min(wanted - held, now.money // 2 // item.price)
            if count and (item.name in now.bag or not item.bulky or free_places(now.bag, self._rules) > 1):
                purchase = Buy(item=item.name, count=now.bag.get(item.name, 0) + count)
                if (steps := self._reach.to_subgoal(purchase)) is not None and steps <= walk:
                    yield purchase, why

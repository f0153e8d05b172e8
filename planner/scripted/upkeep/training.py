"""Training: what levels cost, and where to get them. Trainers come before wild creatures."""

from dataclasses import replace
from functools import cached_property
from math import inf

from ....bridge.creatures import Creature, ItemRole
from ....bridge.facts import beaten
from ....bridge.geography import ThingKind
from ....bridge.mechanics.grinding import (
    BATTLE,
    CHALLENGE,
    FOE,
    REST,
    TRAINER_BONUS,
    TURN,
    ExperienceSource,
    experience_for_levels,
    safe_training_areas,
    training_areas,
)
from ....bridge.mechanics.matchups import experience
from ....bridge.subgoals import Lead, TalkTo, Train, Use
from ...forecasts import ExpectedBattle
from .trip import SAVING, WILD_BATTLE, Proposals, Trip

CANDY = 500  # frames to use one
# What multiplies a trainer's pay with nearly enough money for the gauntlet, and with none. A poor party gains
# as much from a few potions as from a level.
PRIZE_BONUS = 1.5, 4.0
CANDIDATES = 16  # trainers that are looked at closely
ROUGH = 0.7  # of the pay of one that is not
MET_SHARE = 0.8  # of the trainers who may be on the way


def _reward(battle: ExpectedBattle, trip: Trip) -> float:
    return TRAINER_BONUS * sum(experience(foe, trip.rules) for foe in battle.opponent.team)


def _challenge(trainer: str) -> TalkTo:
    return TalkTo(thing=trainer, until=(beaten(trainer),))


class Training:
    """Prices levels in frames, and proposes the next step to one."""

    def __init__(self, trip: Trip) -> None:
        self._trip, self._now = trip, trip.now
        self._candies = [item for item in trip.carried(ItemRole.GROW) if item.amount]
        self.candy_levels = sum(item.amount * trip.now.bag[item.name] for item in self._candies)

    def frames(self, trainee: Creature, levels: int) -> float:
        """What it costs to gain these levels before the battles ahead."""
        fed = self._fed(trainee, levels)
        left, total = experience_for_levels(trainee, levels - fed), float(fed * self._candy_frames)
        if (
            left > 0
            and (left := left - MET_SHARE * sum(_reward(one, self._trip) for one in self._on_the_way)) > 0
        ):
            for pay, reward, _ in self._trainers:
                total, left = total + min(left, reward) / pay, max(0, left - reward)
            total += left and (left / self._grounds[0].pay if self._grounds else inf)
        return total

    @cached_property
    def pay(self) -> float:
        """The most experience for each frame that the strongest member can get. 0 if there is none."""
        return max((0.0, *(pay for pay, _, _ in self._trainers[:1]), *(one.pay for one in self._grounds[:1])))

    def gain(self, place: int, levels: int, why: str) -> Proposals:
        """The next step for the member in this place. Candies come last, when a level takes longest."""
        trip, trainee = self._trip, self._now.party[place]
        if self._fed(trainee, levels) < levels:
            due = [_challenge(one.thing) for one in self._on_the_way]
            steps = [*due, *(_challenge(trainer) for _, _, trainer in self._trainers)]
            steps += [Train(level=trainee.level + 1, area=one.where) for one in self._grounds]
            for step in filter(trip.can, steps):
                if step not in due[:1] and not trip.is_safe(step):
                    continue
                if place:
                    yield Lead(member=place), "The one in front gets the experience."
                else:
                    yield step, why
                break
        yield from self.candies(place, why)

    def candies(self, place: int, why: str) -> Proposals:
        yield from ((Use(item=item.name, member=place), why) for item in self._candies)

    def earn(self, why: str) -> Proposals:
        """Easy trainers, for their prize money."""
        challenges = (_challenge(trainer) for _, _, trainer in self._easy_trainers)
        yield from ((one, why) for one in challenges if self._trip.is_safe(one))

    @property
    def _candy_frames(self) -> int:
        return CANDY if self._trip.gauntlet else self._trip.profile.candy

    def _fed(self, trainee: Creature, levels: int) -> int:
        """How many of the levels should come from candies."""
        if self._trip.gauntlet or not (levels and self.candy_levels):
            return min(levels, self.candy_levels)
        slow = experience_for_levels(trainee, 1) > self.pay * self._candy_frames
        return min(levels, self.candy_levels) * slow

    @cached_property
    def _on_the_way(self) -> list[ExpectedBattle]:
        """The battles that the party should win, up to the first that it may not or that is prepared for."""
        trip, found = self._trip, list[ExpectedBattle]()
        for thing in trip.trainers_before(trip.stop or trip.goal):
            if (battle := trip.known.battle(thing)) is None:
                break
            if not (trip.is_easy(battle) if battle in trip.hardest else trip.is_likely_won(battle)):
                break
            if thing.kind is ThingKind.TRAINER and thing.id not in self._reserved:
                found.append(battle)
        return found

    @cached_property
    def _reserved(self) -> frozenset[str | None]:
        """Those whom the planner will meet in its own time, since they may start a part of the story."""
        trip = self._trip
        deeds = (getattr(deed.subgoal, "thing", None) for deed in trip.briefing.backbone.deeds)
        return frozenset((*trip.needs.later, *deeds, *(self._now.limits.leaders if self._now.limits else ())))

    @cached_property
    def _easy_trainers(self) -> list[tuple[float, float, str]]:
        """The experience for each frame, the experience and the id of the known ones, the best first."""
        trip, found = self._trip, list[tuple[float, float, ExpectedBattle]]()
        for area in trip.atlas.areas:
            for thing in (one for one in trip.unbeaten(area) if one.id not in self._reserved):
                battle = trip.known.battle(thing)
                if battle and battle not in self._on_the_way and trip.reach.to_thing(thing.id) is not None:
                    # Trainers stand in groups, which share the walk.
                    frames = BATTLE + CHALLENGE + (FOE + TURN) * len(battle.team)
                    frames += trip.frames(_challenge(thing.id)) / 2
                    found.append((frames, _reward(battle, trip), battle))
        found.sort(key=lambda one: one[0] / one[1])
        best = []
        for frames, reward, battle in found[:CANDIDATES]:
            if trip.can(challenge := _challenge(battle.thing)) and trip.is_safe(challenge):
                frames += 2 * REST * trip.strain([battle]) + WILD_BATTLE * sum(
                    trip.encounter_rates(challenge)
                )
                best.append((reward / frames, reward, battle.thing))
        # The others only count in the price of many levels, and get a close look when their turn comes.
        rest = (
            (ROUGH * reward / frames, reward, battle.thing) for frames, reward, battle in found[CANDIDATES:]
        )
        return [*sorted(best, reverse=True), *rest]

    @cached_property
    def _trainers(self) -> list[tuple[float, float, str]]:
        """Those that pay better than wild creatures."""
        wild = max((one.pay for one in self._grounds), default=0.0)
        (least, most), lack = PRIZE_BONUS, 1 - self._now.money / SAVING
        prize = least + (most - least) * lack if self._trip.is_saving else 1
        return [(prize * pay, gain, name) for pay, gain, name in self._easy_trainers if prize * pay > wild]

    @cached_property
    def _grounds(self) -> list[ExperienceSource]:
        return grounds_for(self._trip.strongest, self._trip)


def grounds_for(member: Creature, trip: Trip) -> list[ExperienceSource]:
    """The areas to train it in, the best first. Visited ones are preferred, since their way is known."""
    survey = safe_training_areas if trip.now.limits else training_areas
    now = replace(trip.now, party=(member,))
    unseen = trip.atlas.areas.keys() - trip.journal.areas_seen
    passes = [unseen - set(trip.reach.way(trip.goal)), set()] if trip.briefing.knows_story else [unseen]

    def detour(area: str) -> float:
        return trip.detour(Train(level=member.level + 1, area=area))

    for shunned in passes:
        if found := list(
            survey(now, trip.atlas, trip.rules, trip.reach, shunned, detour if trip.at_gauntlet else None)
        ):
            return sorted(found, reverse=True)
    return []

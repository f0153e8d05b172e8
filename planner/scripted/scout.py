"""The core of the explorer: upkeep first, and then the nearest thing that may move the story on."""

import random
from collections.abc import Sequence
from itertools import chain

from ...bridge.facts import beaten
from ...bridge.geography import ThingKind
from ...bridge.mechanics.grinding import training_areas
from ...bridge.mechanics.party_health import party_health
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Fetch, PickUp, TalkTo, Train
from ..base import Decision, Situation
from ..journal_planner import JournalPlanner
from ..memory.journal import LastTry, best_level
from ..options.listing import list_options
from ..options.option import Option, OptionKind
from .hunches import ASKING_AGAIN, Hunches
from .upkeep.explorer import RULES, Pick
from .upkeep.nuzlocke import Precautions

# An option costs its steps plus these, which are also in steps.
SIDE_DEED = 400  # nothing in the backbone or the atlas waits on it
OFF_BACKBONE = 100_000  # with a backbone, wandering is for when no deed is left
UNPROMPTED = 60  # nothing that was heard points to it
SIGN = 40
SIGNPOST = 700  # a sign out of doors, which seldom does more than name the place
BEATEN = 1500  # a trainer who has lost
RECALLED = -1000  # it moved the story in an earlier run
LEVEL = 250  # for each level to gain before trying again
LOSS = 400  # the most that those levels cost without a backbone, for each loss in a row
FAILURE = 1500  # for each failure in a row since the story last moved
EXHAUSTED = 1_000_000  # it was done, and nothing has changed since

HANDY = 12  # steps within which an item is picked up in passing
RETRY_AFTER = 10  # subgoals, for upkeep that failed
SET_ASIDE = 3  # subgoals, for each failure of a subgoal that is not upkeep
PRESS_ON_AFTER = 3  # times that one subgoal ended as `worn out`


class GreedyPlanner(JournalPlanner):
    """A greedy planner: it does upkeep if any is due, and otherwise takes the option with the lowest cost.

    `Explorer` extends it. On its own it is the fallback of `walkthrough`.
    """

    def decide(self, situation: Situation) -> Decision | None:
        options = list_options(self.briefing, situation)
        pick = self._press_on(options, situation) or self._upkeep(options, situation)
        pick = pick or self._advance(options, situation)
        if pick and situation.snapshot.limits and situation.snapshot.party:
            pick = self._precaution(pick, situation) or pick
        return pick and Decision(pick.option.subgoal, pick.reason, options=len(options))

    def _precaution(self, pick: Pick, situation: Situation) -> Pick | None:
        """The upkeep that Nuzlocke rules call for before this pick, if any."""
        if pick.option.kind in (OptionKind.HEAL, OptionKind.ARRANGE, OptionKind.USE, OptionKind.TEACH):
            return None
        care = Precautions(self.briefing, situation, pick.option.subgoal)
        drills = care.train(care.level_needed(), "The fights ahead could kill it.")
        for subgoal, why in chain(care.recover(), care.supply(), care.recruit(), drills):
            steps = situation.reach.to_subgoal(subgoal)
            if steps is not None and worth_retrying(
                option := Option(OptionKind.ARRANGE, subgoal, steps), situation
            ):
                return Pick(option, why)
        return None

    def _press_on(self, options: Sequence[Option], situation: Situation) -> Pick | None:
        """The last subgoal again, if it keeps ending as `worn out`.

        The walk to a healer can itself wear the party out, and so can a way that is too long for one rest.
        """
        journal = situation.journal
        if not journal.recent or (last := journal.recent[-1]).cause is not Cause.WORN_OUT:
            return None
        rests = sum(one.cause is Cause.WORN_OUT and one.subgoal == last.subgoal for one in journal.recent)
        if rests < PRESS_ON_AFTER or isinstance(last.subgoal, Train):
            return None
        same = (option for option in options if option.subgoal == last.subgoal)
        return next((Pick(option, "Resting has not got the party there.") for option in same), None)

    def _upkeep(self, options: Sequence[Option], situation: Situation) -> Pick | None:
        usable = [
            one for one in options if one.kind is not OptionKind.DEED and worth_retrying(one, situation)
        ]
        picks = (rule(usable, self.briefing, situation) for rule in RULES)
        return next((pick for pick in picks if pick), None)

    def _advance(self, options: Sequence[Option], situation: Situation) -> Pick | None:
        """The cheapest option that may move the story on, or the preparation that it needs."""
        ways = (
            OptionKind.DEED,
            OptionKind.RECALLED,
            OptionKind.NEARBY,
            OptionKind.ELSEWHERE,
            OptionKind.EXPLORE,
            OptionKind.RETURN,
            OptionKind.KEY_ITEM,
            OptionKind.SAMPLE,
            OptionKind.CUSTOM,
        )
        targets = [
            option
            for option in self._one_of_each(options, situation)
            if option.kind in ways or isinstance(option.subgoal, Fetch)
        ]
        if not targets:
            return None
        hunches = Hunches(self.briefing, situation)
        target = min(targets, key=lambda option: self._cost(option, situation, hunches))
        return self._prepare(target, options, situation) or Pick(target, _reason(target, situation))

    def _one_of_each(self, options: Sequence[Option], situation: Situation) -> list[Option]:
        """Of deeds that lead to the same facts, such as the choice of a starter, the seed picks one."""

        def rank(option: Option) -> tuple[int, float]:
            last = situation.journal.last(option.subgoal)
            tie_break = random.Random(f"{self.briefing.seed} {option.note}").random()
            return last.failures if last else 0, tie_break

        deeds = sorted((option for option in options if option.deed), key=rank, reverse=True)
        chosen = {option.subgoal.until: option for option in deeds}
        return [option for option in options if not option.deed or chosen[option.subgoal.until] is option]

    def _cost(self, option: Option, situation: Situation, hunches: Hunches) -> int:
        """The option's steps, plus penalties for its kind and for how earlier tries went."""
        journal = situation.journal
        last = journal.last(option.subgoal)
        if option.kind is OptionKind.RETURN:
            return EXHAUSTED + (last.turn if last else 0)
        cost = option.steps + self._detour(option, situation) + hunches.trial(option)
        if last is None or last.cause in (Cause.WORN_OUT, Cause.STALE):
            return cost
        if self._lost_battle(option, last, situation):
            training = LEVEL * max(0, _level_to_retry(last) - best_level(situation.snapshot))
            # A battle is a surer way forward than asking people again, unless it is lost time after time.
            return cost + (training if self.briefing.knows_story else min(training, LOSS * last.failures))
        if not self.briefing.knows_story and (penalty := hunches.retry(option, last)) is not None:
            return cost + penalty
        if last.chapter < (journal.chapter if self.briefing.knows_story or last.failed else hunches.news):
            return cost + (0 if option.lead or option.deed else ASKING_AGAIN)
        if option.deed or last.failed:
            # Without feedback, a deed that is still open is known to have failed all the same.
            failures = last.failures or last.tries
            # The executor may have been at fault, so it is set aside for a while and never for good.
            set_aside = failures > 2 and journal.turn - last.turn < SET_ASIDE * failures
            return cost + FAILURE * failures + OFF_BACKBONE * set_aside
        return EXHAUSTED + last.turn

    def _detour(self, option: Option, situation: Situation) -> int:
        """The penalty for the kind of option, in steps."""
        if option.deed:
            return 0 if option.awaited else SIDE_DEED
        if option.kind is OptionKind.CUSTOM:
            return 0  # with OFF_BACKBONE, most runs would end before it was tried
        if option.kind is OptionKind.RECALLED and not self.briefing.knows_story:
            return RECALLED
        if isinstance(option.subgoal, PickUp) and option.steps <= HANDY:
            return -HANDY
        cost = (OFF_BACKBONE if self.briefing.knows_story else 0) + (0 if option.lead else UNPROMPTED)
        if isinstance(option.subgoal, TalkTo):
            thing = self.briefing.atlas.things[option.subgoal.thing]
            cost += ASKING_AGAIN * bool(option.subgoal.answers)
            if thing.kind is ThingKind.SIGN:
                cost += SIGNPOST if self.briefing.atlas.areas[thing.position.area].outdoors else SIGN
            cost += BEATEN * (beaten(thing.id) in situation.snapshot.facts and not option.lead)
        return cost

    def _lost_battle(self, option: Option, last: LastTry, situation: Situation) -> bool:
        """Whether the last try lost a battle. Without feedback, an unbeaten trainer is taken to have won."""
        if not last.unexplained or not situation.snapshot.party:
            return last.cause is Cause.LOST_BATTLE
        thing = self.briefing.atlas.things.get(getattr(option.subgoal, "thing", ""))
        if thing and thing.kind is ThingKind.TRAINER:
            return beaten(thing.id) not in situation.snapshot.facts
        return option.deed is not None and last.tries > 1

    def _prepare(self, target: Option, options: Sequence[Option], situation: Situation) -> Pick | None:
        last = situation.journal.last(target.subgoal)
        if last is None or not self._lost_battle(target, last, situation):
            return None
        return self._rematch(last, options, situation)

    def _rematch(self, last: LastTry, options: Sequence[Option], situation: Situation) -> Pick | None:
        """The preparation for going back to where a battle was lost: train, and then rest."""
        ready = {option.kind: option for option in options if worth_retrying(option, situation)}
        level = _level_to_retry(last)
        if best_level(situation.snapshot) < level and (drill := self._drill(level, situation)):
            return Pick(drill, f"Level {last.level} was not enough last time.")
        if party_health(situation.snapshot, self.briefing.rulebook) < 0.9 and (
            rest := ready.get(OptionKind.HEAL)
        ):
            return Pick(rest, "A rematch needs a rested party.")
        return None

    def _drill(self, level: int, situation: Situation) -> Option | None:
        """Training to this level. Without the backbone, it names the visited area that pays best."""
        now, atlas, reach = situation.snapshot, self.briefing.atlas, situation.reach
        grounds: list[str | None] = [None]
        if not self.briefing.knows_story and not now.limits:
            unknown = atlas.areas.keys() - self.briefing.known_areas(situation.journal.areas_seen)
            found = training_areas(now, atlas, self.briefing.rulebook, reach, unknown)
            grounds = [one.where for one in sorted(found, reverse=True)] or grounds
        for area in grounds:
            steps = reach.to_subgoal(drill := Train(level=level, area=area))
            if steps is not None and worth_retrying(
                option := Option(OptionKind.TRAIN, drill, steps), situation
            ):
                return option
        return None


def _level_to_retry(loss: LastTry) -> int:
    """Two levels more, or up to five where the foe was that far ahead."""
    return loss.level + min(5, max(2, (loss.foe_level or 0) - loss.level))


def worth_retrying(option: Option, situation: Situation) -> bool:
    """False for a while after upkeep that failed, so that a rule cannot hold the run in a loop."""
    journal = situation.journal
    last = journal.last(option.subgoal)
    if last is None:
        return True
    if last.cause is None:  # the planner is not told, and the option is still open
        return journal.turn - last.turn > 1
    mishap = last.cause in (Cause.LOST_BATTLE, Cause.WORN_OUT, Cause.STALE) and last.failures <= 2
    return not last.failed or mishap or journal.turn - last.turn > RETRY_AFTER * max(last.failures, 1)


def _reason(target: Option, situation: Situation) -> str:
    if target.note and (target.deed or target.lead):
        return target.note
    if target.kind in (OptionKind.KEY_ITEM, OptionKind.SAMPLE):
        return "It may open a way."
    if situation.journal.last(target.subgoal) is None:
        return "It is the nearest thing not tried yet."
    return "Nothing new is near, so it is worth another try."

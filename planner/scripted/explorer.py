"""The default planner, `explorer`: rules over the list of options, with no model and no route."""

import random
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from ...bridge.facts import Ability, beaten, gone, has, holds
from ...bridge.geography import ThingKind
from ...bridge.mechanics.grinding import STEP
from ...bridge.outcomes import Cause
from ...bridge.story import Deed
from ...bridge.subgoals import Fetch, GoTo, PickUp, Subgoal, TalkTo
from ..base import Briefing, Decision, Situation
from ..journal_planner import JournalPlanner
from ..memory.journal import Journal, LastTry, best_level
from ..options.listing import list_options
from ..options.option import Option, OptionKind
from ..options.trials import purchases, refusals
from ..options.world import deed_options
from .hunches import ASKING_AGAIN, Hunches
from .upkeep.preparation import Upkeep
from .upkeep.profiles import EXPLORER, Requirements

# An option costs its steps plus these, which are also in steps.
SIDE_DEED = 3000  # nothing in the backbone or the atlas waits on it
REWARD = 50_000  # it only brings an item or a creature, so upkeep says whether it is worth the walk
RISK = 900  # the most that the losses in a forecast add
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
COMPARED = 3  # deeds, whose battles are forecast
MOST_MARGIN = 3  # levels, after losses that a forecast did not foresee
_COMFORTS = (Ability.LIGHT, Ability.SMASH)  # abilities that a story seldom needs
_WAYS = (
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


class Explorer(JournalPlanner):
    """A greedy planner: it takes the option with the lowest cost, after the upkeep that this calls for."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._upkeep = Upkeep(briefing, EXPLORER)

    def decide(self, situation: Situation) -> Decision | None:
        options = self._options(situation)
        if deed := self._about_to_open(situation):
            return Decision(deed.subgoal, deed.about, options=len(options))
        target, journal = self._target(options, situation), situation.journal
        # With nothing to go for, upkeep may still open a way.
        goal = target or Option(OptionKind.RETURN, GoTo(area=situation.snapshot.position.area), 0)
        needs = self._requirements(goal, situation)
        if upkeep := self._upkeep.before(
            goal.subgoal, situation, needs, lambda one: worth_retrying(one, journal)
        ):
            return replace(upkeep, options=len(options))
        return target and Decision(target.subgoal, _reason(target, situation), options=len(options))

    def _options(self, situation: Situation) -> list[Option]:
        """All options, or only the deeds while one of them is sure to cost less than the others."""
        deeds = sorted(deed_options(self.briefing, situation), key=lambda one: (one.steps, one.subgoal.key))
        untried = any(situation.journal.last(one.subgoal) is None for one in deeds)
        return (
            deeds if untried and not self.briefing.option_sources else list_options(self.briefing, situation)
        )

    def _about_to_open(self, situation: Situation) -> Deed | None:
        """A deed that the last subgoal made possible, with someone here whom the scene has yet to bring."""
        now, recent = situation.snapshot, situation.journal.recent
        for deed in self.briefing.backbone.deeds if recent else ():
            talk = deed.subgoal
            if deed.needs and deed.needs == recent[-1].subgoal.until and isinstance(talk, TalkTo):
                is_here = self.briefing.atlas.things[talk.thing].position.area == now.position.area
                is_due = holds(deed.needs, now.facts) and not holds(talk.until, now.facts)
                if is_here and is_due and gone(talk.thing) in now.facts:
                    return deed
        return None

    def _target(self, options: Sequence[Option], situation: Situation) -> Option | None:
        """The cheapest option that may move the story on."""
        hunches = Hunches(self.briefing, situation)
        costs = [
            (self._cost(option, situation, hunches), option)
            for option in self._one_of_each(options, situation)
            if option.kind in _WAYS or isinstance(option.subgoal, Fetch)
        ]
        costs.sort(key=lambda entry: entry[0])
        rivals = [(cost, one) for cost, one in costs[:COMPARED] if one.deed and cost < costs[0][0] + RISK]
        if len(rivals) < 2 or not costs[0][1].deed:
            return costs[0][1] if costs else None
        least, best = inf, None
        for cost, option in rivals:
            if cost < least:
                cost += min(RISK, self._upkeep.expected_losses(option.subgoal, situation) / STEP)
                least, best = (cost, option) if cost < least else (least, best)
        return best

    def _requirements(self, target: Option, situation: Situation) -> Requirements:
        briefing, journal = self.briefing, situation.journal
        is_promising = target.deed and not self._is_reward(target)
        needless = _COMFORTS if is_promising else (Ability.LIGHT,)
        keep = {name for name in situation.snapshot.bag if has(name) in briefing.awaited}
        loss = self._loss_before(target, situation)
        return Requirements(
            level=self._level_after(loss) if loss else 0,
            abilities=tuple(one for one in Ability if one not in needless),
            rest=loss is not None,
            keep=frozenset(keep if briefing.knows_story else _untested_samples(journal)),
        )

    def _level_after(self, loss: LastTry) -> int:
        """The least level for another try. Where the winner's team is known, the forecast says the rest."""
        if loss.team:
            return loss.level + min(MOST_MARGIN, loss.failures - self.briefing.knows_trainer_parties)
        return loss.level + min(5, max(2, (loss.foe_level or 0) - loss.level))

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
        if self._undone_by(option, situation):
            return option.steps + self._detour(option, situation)
        if option.kind is OptionKind.RETURN:
            return EXHAUSTED + (last.turn if last else 0)
        cost = option.steps + self._detour(option, situation) + hunches.trial(option)
        # Two deeds may be talks with the same person.
        is_new = last is None or (option.deed and last.cause is Cause.DONE and last.subgoal != option.subgoal)
        if last is None or is_new or last.cause in (Cause.WORN_OUT, Cause.STALE):
            return cost
        if self._lost_battle(option, last, situation):
            training = LEVEL * max(0, self._level_after(last) - best_level(situation.snapshot))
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
            thing = self.briefing.atlas.things.get(getattr(option.subgoal, "thing", None) or "")
            is_main = option.awaited or (thing is not None and thing.kind is ThingKind.TRAINER)
            return REWARD if self._is_reward(option) else 0 if is_main else SIDE_DEED
        if option.kind is OptionKind.CUSTOM:
            return 0  # with OFF_BACKBONE, most runs would end before it was tried
        if option.kind is OptionKind.RECALLED and not self.briefing.knows_story:
            return RECALLED
        if isinstance(option.subgoal, PickUp) and option.steps <= HANDY and not self.briefing.knows_story:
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

    def _is_reward(self, option: Option) -> bool:
        """Whether the deed brings only a creature, or items that nothing in the story waits on."""
        if (deed := option.deed) is None:
            return False
        items, moves = self.briefing.rulebook.items, self.briefing.rulebook.moves
        given = [items[name] for fact in deed.gives if (name := fact.removeprefix(has(""))) in items]
        if any(item.teaches and moves[item.teaches].ability in _COMFORTS for item in given):
            return True
        thing = self.briefing.atlas.things[deed.subgoal.thing] if isinstance(deed.subgoal, TalkTo) else None
        creature = deed.gift is not None or (thing is not None and thing.kind is ThingKind.CREATURE)
        return not option.awaited and (creature or 0 < len(given) == len(deed.gives))

    def _loss_before(self, target: Option, situation: Situation) -> LastTry | None:
        """The lost battle that the target has to make good, if any."""
        last = situation.journal.last(target.subgoal)
        if last and self._lost_battle(target, last, situation):
            return last
        return self._undone_by(target, situation)

    def _undone_by(self, option: Option, situation: Situation) -> LastTry | None:
        """The latest loss since this deed was done or this trainer was beaten, if that is open again."""
        journal, subgoal = situation.journal, option.subgoal
        thing = self.briefing.atlas.things[subgoal.thing] if isinstance(subgoal, TalkTo) else None
        unbeaten = (
            thing and thing.kind is ThingKind.TRAINER and beaten(thing.id) not in situation.snapshot.facts
        )
        if not (option.deed or (unbeaten and not self.briefing.knows_story)):
            return None
        last = journal.last(subgoal)
        if last is None or last.cause is not Cause.DONE or last.subgoal != subgoal:
            return None
        losses = [
            one
            for one in journal.attempts.values()
            if one.cause is Cause.LOST_BATTLE and one.turn > last.turn
        ]
        return max(losses, key=lambda loss: loss.turn, default=None)


def _untested_samples(journal: Journal) -> set[str]:
    """The items bought since the player was last turned back, which may be what opens that way."""
    since = max((one.turn for one in refusals(journal)), default=inf)
    return {name for name, purchase in purchases(journal).items() if purchase.turn > since}


def worth_retrying(subgoal: Subgoal, journal: Journal) -> bool:
    """False for a while after upkeep that failed, so that a rule cannot hold the run in a loop."""
    last = journal.last(subgoal)
    if last is None:
        return True
    if last.cause is None:  # the planner is not told, and the subgoal is still called for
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

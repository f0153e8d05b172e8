"""The teacher of `tallgrass tune`: it knows the story, and gives each option of a student's menu a cost.

It favours an option only for a reason that the student's prompt shows: a clue that was heard, the party's
state, a failure, or a name that suggests a leader or a road onward. The story only tells it which of those
are true. A holder whom nobody has named costs as much as any stranger.
"""

from collections.abc import Mapping
from functools import cached_property

from ...bridge.creatures import ItemRole
from ...bridge.facts import beaten, gone, has, holds
from ...bridge.geography import Thing, ThingKind
from ...bridge.mechanics.party_health import party_health
from ...bridge.outcomes import Cause
from ...bridge.story import Deed
from ...bridge.subgoals import Buy, GoTo, Subgoal, Train, Use, is_upkeep
from ..base import Briefing, Situation
from ..llm.prompting.observation_text import NEAR
from ..memory.journal import LastTry, best_level
from ..memory.leads import mentions
from ..options.option import Option, OptionKind
from ..options.party import CAN_LEARN, NO_LEARNER, unlearned_abilities
from ..options.trials import IN_THE_WAY
from ..options.world import deed_options
from .prompt import medicine, shown_speeches

# An option costs its steps, and one of these, which are in steps too.
URGENT = -200
SUPPLIES = -60  # a near shop, with little medicine in the bag. Medicine saves most of the training
CLUE = 0  # also an open deed that opens a way
ONWARD = 60  # what is untried and plainly matters, or lies on the way to what does
LEARNER = 130  # a creature that can learn a field move, or the means to catch one
SIDE_DEED = 180
MATCH = 300  # any unbeaten trainer
TRIAL = 350  # a key item on something in the way
STRANGE_PLACE, STRANGER, SIGN = 400, 480, 700
ASKING_AGAIN, IDLE, POINTLESS = 900, 1100, 2000
FAILURE, REPEAT = 700, 400  # for a failure since the story moved, and for each repeat that brought nothing
UNPREPARED = 180  # for a fight that the party is too hurt for, or has lost at about this level
WEAK, FIT = 0.5, 0.8  # of `party_health`
LOW_STOCK, FULL_STOCK = 3, 5  # of medicine: below the first a shop is sought, and below the second used


class Teacher:
    """Judges one situation. `shown` is the student's briefing, and `truth` has the backbone."""

    def __init__(self, truth: Briefing, shown: Briefing, situation: Situation) -> None:
        self._truth, self._shown, self._situation = truth, shown, situation
        self._now, self._journal, self._reach = situation.snapshot, situation.journal, situation.reach
        self._health, self._medicine = party_health(self._now, truth.rulebook), medicine(self._now, truth)

    def costs(self, menu: Mapping[str, Option]) -> list[int]:
        """In the menu's order. The lowest is best."""
        return [self._cost(option) for option in menu.values()]

    def _cost(self, option: Option) -> int:
        steps = option.steps if option.steps > NEAR else NEAR // 2  # the menu does not show a short way's
        worth = self._upkeep(option, steps) if is_upkeep(option.subgoal) else self._way(option, steps)
        repeats = max(0, self._situation.ladder.tries[option.subgoal.key] - 1)
        return steps + worth + REPEAT * repeats + self._setback(option, self._journal.last(option.subgoal))

    def _upkeep(self, option: Option, steps: int) -> int:
        items = self._truth.rulebook.items
        match option.kind, option.subgoal:
            case OptionKind.HEAL, _:
                if self._health >= FIT:
                    return SIGN
                if self._health < WEAK:
                    return URGENT if steps <= NEAR else URGENT // 2 - steps
                return ONWARD - NEAR // 2 if steps <= NEAR else 2 * ONWARD
            case OptionKind.USE, Use(item=item) if items[item].role is ItemRole.HEAL:
                return URGENT + NEAR if self._health < WEAK else IDLE  # between a near healer and a far one
            case OptionKind.TEACH, _ if unlearned_abilities(self._now, self._shown.rulebook):
                return URGENT
            case OptionKind.CATCH | OptionKind.BUY, _ if (
                CAN_LEARN in option.note or NO_LEARNER in option.note
            ):
                return _whatever_the_way(LEARNER, steps)
            case OptionKind.TRAIN, Train(level=level) if self._has_just_lost:
                return URGENT + NEAR * (level - best_level(self._now))
            case OptionKind.TRAIN, _:
                return POINTLESS
            case OptionKind.BUY, Buy(item=item) if items[item].role is ItemRole.HEAL:
                is_due = steps <= NEAR and self._medicine < FULL_STOCK
                return SUPPLIES - items[item].amount if is_due else IDLE
            case OptionKind.ARRANGE, _:
                return CLUE
            case _:
                return IDLE

    def _way(self, option: Option, steps: int) -> int:
        """The cost of an option that tries to move the story on."""
        subgoal, thing = option.subgoal, self._thing_of(option.subgoal)
        is_fight = thing is not None and bool(thing.party) and beaten(thing.id) not in self._now.facts
        risk = UNPREPARED * (is_fight and self._health < FIT)
        if option.deed:
            worth = (
                CLUE if option.awaited else SIDE_DEED if self._truth.is_story(option.deed) else ASKING_AGAIN
            )
            return risk + _whatever_the_way(worth, steps)
        if option.kind is OptionKind.KEY_ITEM:
            return TRIAL
        if steps <= NEAR and self._now.party and self._medicine < LOW_STOCK and self._is_new_shop(option):
            return SUPPLIES
        if self._shown.knows_story:
            return risk + self._by_novelty(option, thing)
        if option.note == IN_THE_WAY or self._is_clued(option, thing):
            return risk + _whatever_the_way(CLUE, steps)
        if self._journal.last(subgoal) is None or is_fight or option.kind is OptionKind.EXPLORE:
            if thing and thing.id in self._in_plain_sight:
                return risk + CLUE
            if (
                option.kind is OptionKind.EXPLORE
                and isinstance(subgoal, GoTo)
                and subgoal.area in self._on_the_way
            ):
                return ONWARD
        return risk + self._by_novelty(option, thing)

    def _by_novelty(self, option: Option, thing: Thing | None) -> int:
        if option.kind is OptionKind.EXPLORE:
            return STRANGE_PLACE
        if thing is None:
            return IDLE
        if beaten(thing.id) in self._now.facts:
            return POINTLESS
        if (last := self._journal.last(option.subgoal)) is None or last.failed:
            usual = {ThingKind.TRAINER: MATCH, ThingKind.ITEM: STRANGE_PLACE, ThingKind.SIGN: SIGN}
            return usual.get(thing.kind, STRANGER)
        return ASKING_AGAIN if last.chapter < self._journal.chapter else POINTLESS

    def _is_new_shop(self, option: Option) -> bool:
        if option.kind is not OptionKind.EXPLORE or not isinstance(goal := option.subgoal, GoTo):
            return False
        return any(one.kind is ThingKind.SHOP for one in self._truth.atlas.areas[goal.area].things)

    def _setback(self, option: Option, last: LastTry | None) -> int:
        if last is None or not last.failed or last.cause in (Cause.STALE, Cause.WORN_OUT):
            return 0
        if last.cause is Cause.LOST_BATTLE:
            return UNPREPARED * (self._has_just_lost and not is_upkeep(option.subgoal))
        return FAILURE * (last.chapter == self._journal.chapter)

    def _is_clued(self, option: Option, thing: Thing | None) -> bool:
        """Whether a speech that still matters points to the option."""
        if not option.lead or option.subgoal.answers:
            return False
        if thing is None:  # a place not visited yet
            area = self._truth.atlas.areas.get(getattr(option.subgoal, "area", ""))
            return area is not None and any(mentions(text, area.name) for text in self._clues)
        if thing.kind is ThingKind.ITEM:  # any other in the same place looks the same
            sought = (one for one in self._targets.values() if one.kind is ThingKind.ITEM)
            return any(one.position.area == thing.position.area for one in sought)
        is_due = thing.id in self._targets and any(mentions(option.note, item) for item in self._now.bag)
        return is_due or any(mentions(text, thing.name) for text in self._clues)

    @cached_property
    def _clues(self) -> list[str]:
        """The speeches in the prompt that name an item which the story needs and which is still missing."""
        missing = [
            name
            for name in self._truth.rulebook.items
            if has(name) in self._truth.awaited and has(name) not in self._journal.facts_seen
        ]
        speeches = (said.text for said, _ in shown_speeches(self._shown, self._situation))
        return [text for text in speeches if any(mentions(text, name) for name in missing)]

    @cached_property
    def _open(self) -> list[Deed]:
        """The deeds that matter and can be done now. The student's routes may pass gates that are shut."""
        shut = {
            (gate.area, cell)
            for gate in self._truth.backbone.gates
            if not holds(gate.needs, self._now.facts)
            for cell in gate.cells
        }
        deeds = (option.deed for option in deed_options(self._truth, self._situation) if option.deed)
        return [
            deed
            for deed in deeds
            if self._truth.is_story(deed)
            and shut.isdisjoint((one.area, one.cell) for one in self._reach.path(deed.subgoal))
        ]

    @cached_property
    def _targets(self) -> dict[str, Thing]:
        return {thing.id: thing for deed in self._open if (thing := self._thing_of(deed.subgoal))}

    @cached_property
    def _in_plain_sight(self) -> dict[str, Deed]:
        """The open deeds that need no clue, by thing: a leader to fight, or what is there to be removed."""
        leaving = {fact for deed in self._truth.backbone.deeds for fact in deed.gives}
        return {
            thing.id: deed
            for deed in self._open
            if (thing := self._thing_of(deed.subgoal)) and (thing.party or gone(thing.id) in leaving)
        }

    @cached_property
    def _on_the_way(self) -> set[str]:
        """The areas on the ways to those deeds."""
        return {area for deed in self._in_plain_sight.values() for area in self._reach.way(deed.subgoal)}

    @cached_property
    def _has_just_lost(self) -> bool:
        """Whether the prompt's last steps show a lost battle, and no training since."""
        for one in reversed(self._journal.recent[-2:]):
            if one.cause is Cause.LOST_BATTLE or isinstance(one.subgoal, Train):
                return one.cause is Cause.LOST_BATTLE
        return False

    def _thing_of(self, subgoal: Subgoal) -> Thing | None:
        return self._truth.atlas.things.get(getattr(subgoal, "thing", None) or "")


def _whatever_the_way(cost: int, steps: int) -> int:
    """A cost for what must be done some time. With the steps added, it stays under `cost` plus 150."""
    return cost + 150 * steps // (steps + 150) - steps

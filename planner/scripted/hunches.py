"""Hunches: the explorer's guesses at what is worth a try when no backbone says what moves the story."""

from ...bridge.facts import has
from ...bridge.geography import ThingKind
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Buy, Fetch, TalkTo, Use
from ..base import Briefing, Situation
from ..memory.journal import LastTry
from ..options.news import latest_news, local_news
from ..options.option import Option, OptionKind
from ..options.trials import purchases, refusals

# Penalties, in steps.
ASKING_AGAIN = 600  # for each talk before the latest news
SAME_ROOM = 40  # in its place, where the news came from
KEY_ITEM = 100  # for the newest key item, and as much again for each newer one
PRICE = 2000  # for a sample that would take all of the money
TURNED_BACK = 100  # for each time in a row
MOST_TURNED_BACK = 500  # once there is something new to show, so that it comes before asking anyone again
FETCH = 3000  # a key item from storage


class Hunches:
    """The penalties of trials and of second tries, in one situation."""

    def __init__(self, briefing: Briefing, situation: Situation) -> None:
        self._briefing, self._now, self._journal = briefing, situation.snapshot, situation.journal
        self.news = latest_news(briefing, self._journal)
        self._local_news = local_news(briefing, self._journal)
        self._refused, self._bought = bool(refusals(self._journal)), purchases(self._journal)

    def trial(self, option: Option) -> int:
        """The penalty of a key item, a sample or a fetch. It is 0 for any other option."""
        items, seen = self._briefing.rulebook.items, self._journal.facts_seen
        match option.subgoal:
            case Use(item=item) if option.kind is OptionKind.KEY_ITEM:
                found = seen.get(has(item), 0)
                keys = (name for name in self._now.bag if items[name].role is items[item].role)
                return KEY_ITEM * (1 + sum(seen.get(has(name), 0) > found for name in keys))
            case Buy(item=item) if option.kind is OptionKind.SAMPLE:
                earlier = self._bought[item].tries if item in self._bought else 0
                price = PRICE * items[item].price // max(self._now.money, 1)
                return price + ASKING_AGAIN * (2 * earlier + (not self._refused))
            case Fetch():
                return FETCH
            case _:
                return 0

    def retry(self, option: Option, last: LastTry) -> int | None:
        """The penalty for trying this again, where a hunch has one."""
        if last.cause is Cause.TURNED_BACK:
            sampled = any(self._journal.facts_seen.get(has(name), 0) > last.chapter for name in self._bought)
            penalty = TURNED_BACK * last.failures
            return min(penalty, MOST_TURNED_BACK) if sampled or last.chapter < self.news else 3 * penalty
        if last.failed or not isinstance(option.subgoal, TalkTo):
            return None
        thing = self._briefing.atlas.things[option.subgoal.thing]
        if option.lead and (last.chapter < self._journal.chapter or (thing.party and last.tries < 2)):
            return 0
        if last.chapter >= self.news:
            return None
        area = self._briefing.atlas.areas[thing.position.area]
        if not area.outdoors and last.chapter < self._local_news.get(area.id, 0):
            return 0 if thing.kind is ThingKind.DEVICE and last.tries < 2 else SAME_ROOM * last.tries
        return ASKING_AGAIN * last.tries

"""A language model picks from the menu."""

from base64 import b64encode
from collections.abc import Awaitable, Mapping

from .base import Briefing, Decision, NoDecision, Situation
from .chat import TEMPERATURE, Query
from .consultant import Consultant, Pick
from .intention import Intention
from .journal_planner import JournalPlanner
from .option import Option
from .options import dice, menu
from .prompt import Prompter

REPLY_TOKENS, PONDER_TOKENS = 200, 600
WARMING, WARMEST = 0.25, 1.0  # temperature: each setback makes the same answer again less likely


class ModelPlanner(JournalPlanner):
    """An advisor always thinks at length."""

    def __init__(
        self, briefing: Briefing, consultant: Consultant, prompter: Prompter, advising: bool = False
    ) -> None:
        super().__init__(briefing)
        self._consultant, self._prompter, self._advising = consultant, prompter, advising

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision] | None:
        options, meter = menu(self.briefing, situation), self._consultant.meter
        if len(options) < 2:
            only = next(iter(options.values()), None)
            return only and Decision(only.subgoal, "There is nothing else to do.", "forced", 1)
        if meter.spent:
            raise NoDecision(meter.spent)
        ponder = self._advising or situation.ladder.ponders
        prompt = self._prompter.write(self.briefing, situation, options, ponder)
        meter.usage.lookups.update(passage.source for passage in prompt.passages)
        seed = dice(self.briefing, situation, "advisor" if self._advising else "model").getrandbits(30)
        image = b64encode(situation.screen).decode() if situation.screen else None
        temperature = min(TEMPERATURE + WARMING * situation.ladder.setbacks, WARMEST)
        tokens = PONDER_TOKENS if ponder else REPLY_TOKENS
        query = Query(prompt.messages, prompt.schema, seed, tokens, image, temperature)
        return self._consult(query, options, situation.journal.intention)

    async def _consult(self, query: Query, options: Mapping[str, Option], held: Intention | None) -> Decision:
        def objection(pick: Pick) -> str | None:
            unexplained = held and held.dropped_by(options[pick.choice].subgoal) and not pick.reason
            return "it dropped its intention without a reason" if unexplained else None

        pick = await self._consultant.consult(query, objection)
        return Decision(options[pick.choice].subgoal, pick.reason, options=len(options), note=pick.note)

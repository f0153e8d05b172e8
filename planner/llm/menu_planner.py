"""The planner that asks a language model to pick from the menu."""

from base64 import b64encode
from collections.abc import Awaitable, Mapping

from ..base import Briefing, Decision, Situation
from ..journal_planner import JournalPlanner
from ..local.prompt import LocalPrompter
from ..memory.intention import Intention
from ..options.listing import menu, seeded_rng
from ..options.option import Option
from .backends.base import Request, temperature_after
from .choices import Choice
from .client import Client
from .pool import ModelPool
from .prompting.prompt import Prompter


class LLMMenuPlanner(JournalPlanner):
    """A planner that writes the situation and the menu as a prompt, and takes the model's choice.

    The model writes its thoughts before the choice once the ladder calls for that, and always when
    `advising`. A menu of one option needs no call.
    """

    def __init__(
        self,
        briefing: Briefing,
        models: ModelPool,
        client: Client,
        prompter: Prompter | LocalPrompter,
        advising: bool = False,
    ) -> None:
        super().__init__(briefing)
        self._models, self._client, self._prompter, self._advising = models, client, prompter, advising

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision] | None:
        options, tracker = menu(self.briefing, situation), self._models.tracker
        if len(options) < 2:
            only = next(iter(options.values()), None)
            return only and Decision(only.subgoal, "There is nothing else to do.", "forced", 1)
        think = self._advising or situation.ladder.calls_for_thought
        prompt = self._prompter.write(self.briefing, situation, options, think)
        if not tracker.cap_reached:
            tracker.usage.lookups.update(passage.source for passage in prompt.passages)
        seed = seeded_rng(self.briefing, situation, "advisor" if self._advising else "model").getrandbits(30)
        image = b64encode(situation.screen).decode() if situation.screen else None
        temperature = temperature_after(situation.ladder.setbacks)
        request = Request(prompt.messages, prompt.schema, seed, image, temperature)
        return self._ask(request, options, situation.journal.intention)

    async def _ask(self, request: Request, options: Mapping[str, Option], held: Intention | None) -> Decision:
        def validate(reply: Choice) -> str | None:
            unexplained = held and held.dropped_by(options[reply.choice].subgoal) and not reply.reason
            return "it dropped its intention without a reason" if unexplained else None

        reply = await self._models.choose(self._client, request, validate)
        return Decision(options[reply.choice].subgoal, reply.reason, options=len(options), note=reply.note)

"""The prompt: as much of the observation text as fits a budget. It does not grow with the run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...base import Briefing, Situation
from ...memory.guide import GuidePassage
from ...options.option import Option
from ...wording import area_name
from ..choices import reply_schema
from ..usage import CHARACTERS_A_TOKEN
from .observation_text import ESSENTIAL, PromptLine, fixed_fields, optional_lines
from .templates import Templates

DEFAULT_TOKENS = 600
THINK_BUDGET_FACTOR = 2  # the budget, when thinking at length
PASSAGES = 3
_OPTIONAL_FIELDS = ("leads", "history", "heard", "recipes", "guide", "notes", "moves")


class ChatPrompt(NamedTuple):
    """The messages for a model, and the JSON schema of its reply."""

    messages: list[dict[str, str]]
    schema: dict[str, Any]
    passages: list[GuidePassage]  # those of the guide that it shows


@dataclass(frozen=True)
class Prompter:
    """Writes prompts from the templates, within a budget of `tokens`."""

    tokens: int = DEFAULT_TOKENS
    templates: Templates = field(default_factory=Templates)

    def write(
        self, briefing: Briefing, situation: Situation, menu: Mapping[str, Option], think: bool = False
    ) -> ChatPrompt:
        """The prompt for one decision. With `think`, it is longer and asks for thoughts first.

        The least useful line is dropped until the rest fits. No option is ever dropped.
        """
        fixed, passages = fixed_fields(briefing, situation, menu), _look_up(briefing, situation, menu)
        shown = list(optional_lines(briefing, situation, self.templates.recipes, passages))
        room = self.tokens * CHARACTERS_A_TOKEN * (THINK_BUDGET_FACTOR if think else 1)
        while True:
            messages = self._messages(fixed, shown, think)
            spare = [line for line in shown if line.priority < ESSENTIAL]
            if not spare or sum(len(message["content"]) for message in messages) <= room:
                quoted = sum(line.field == "guide" for line in shown)
                return ChatPrompt(messages, reply_schema(menu, think), passages[:quoted])
            shown.remove(min(spare, key=lambda line: line.priority))

    def _messages(
        self, fixed: Mapping[str, str], shown: Sequence[PromptLine], think: bool
    ) -> list[dict[str, str]]:
        """The system and user messages. What never changes comes first, for the server's prefix cache."""
        fields = {
            name: "\n".join(one.text for one in shown if one.field == name) for name in _OPTIONAL_FIELDS
        }
        system, reply, turn = (
            self.templates.fill(name, {**fixed, **fields})
            for name in ("system.txt", "think.txt" if think else "reply.txt", "turn.txt")
        )
        return [{"role": "system", "content": f"{system}\n{reply}"}, {"role": "user", "content": turn}]


def _look_up(briefing: Briefing, situation: Situation, menu: Mapping[str, Option]) -> list[GuidePassage]:
    """The guide's passages on where the player is, what just went wrong, and the deeds and leads on offer."""
    if briefing.guide is None:
        return []
    about = [
        area_name(situation.snapshot.position.area, briefing.atlas),
        *(f"{last.cause} {last.detail}" for last in situation.journal.recent[-1:] if last.failed),
        *sorted(label for label, option in menu.items() if option.deed or option.lead),
    ]
    return briefing.guide.look_up(" ".join(about), PASSAGES)

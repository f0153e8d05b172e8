"""The local model's prompt: a short situation and then the menu, which can be told apart again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...bridge.creatures import ItemRole, Status
from ...bridge.mechanics.party_health import attack_pp, strongest
from ...bridge.mechanics.remedies import carried
from ...bridge.outcomes import Conversation
from ...bridge.snapshot import Snapshot
from ..base import Briefing, Situation
from ..llm.choices import reply_schema
from ..llm.prompting.observation_text import fixed_fields, history_lines, speech_line
from ..llm.prompting.prompt import ChatPrompt
from ..llm.prompting.templates import Templates
from ..memory.leads import OpenLead, open_leads
from ..options.option import Option

LEADS, STEPS = 3, 2  # that are shown; a backbone's deeds say what leads would
MENU_HEADING = "\n\nOptions:\n"
SYSTEM = "You are playing a role-playing game. Reply with the best of the options, without its brackets."


class MenuPrompt(NamedTuple):
    """A prompt in its parts."""

    situation: str
    lines: tuple[str, ...]  # one for each option: its command, and its tags in brackets

    @classmethod
    def parse(cls, text: str) -> "MenuPrompt":
        """Splits a user's message. It has no lines unless it ends in a menu."""
        situation, heading, menu = text.rpartition(MENU_HEADING)
        lines = tuple(line[2:] for line in menu.split("\n") if line.startswith("- "))
        return cls(situation, lines) if heading else cls(text, ())

    @property
    def text(self) -> str:
        return self.situation + MENU_HEADING + "\n".join(f"- {line}" for line in self.lines)

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": self.text}]


@dataclass(frozen=True)
class LocalPrompter:
    """Writes the local model's prompts from the template local.txt."""

    templates: Templates = field(default_factory=Templates)

    def write(
        self, briefing: Briefing, situation: Situation, menu: Mapping[str, Option], think: bool = False
    ) -> ChatPrompt:
        """The model writes no words, so `think` changes nothing."""
        return ChatPrompt(self.parts(briefing, situation, menu).messages, reply_schema(menu), [])

    def parts(self, briefing: Briefing, situation: Situation, menu: Mapping[str, Option]) -> MenuPrompt:
        # A tag that says who spoke of an option would do the model's reading for it.
        plain = {
            label: one if one.plain_note is None else replace(one, note=one.plain_note)
            for label, one in menu.items()
        }
        fixed, intention = fixed_fields(briefing, situation, plain), situation.journal.intention
        heard = [
            speech_line(said, briefing.atlas) + (f" ({status})" if status else "")
            for said, status in shown_speeches(briefing, situation)
        ]
        fields = {
            "party": _party(briefing, situation),
            "medicine": str(medicine(situation.snapshot, briefing) or "none"),
            "heard": "\n".join(heard),
            "history": "\n".join(history_lines(briefing, situation, quotes=False)[-STEPS:]),
            "intention": intention.label if intention else "",
        }
        situation_text = self.templates.fill("local.txt", fixed | fields)
        return MenuPrompt.parse(situation_text + MENU_HEADING + fixed["options"])


def shown_speeches(briefing: Briefing, situation: Situation) -> list[tuple[Conversation, str]]:
    """The first open leads, each with how it stands, and what was said during the last subgoal."""
    journal = situation.journal
    leads: list[OpenLead] = [] if briefing.knows_story else open_leads(journal, situation.snapshot, briefing)
    shown = [(lead.said, lead.status if lead.errand else "") for lead in leads[:LEADS]]
    for speaker, said in list(journal.heard.items())[-1:]:
        if journal.heard_at.get(speaker) == journal.turn - 1 and all(said is not one for one, _ in shown):
            shown.append((said, ""))
    return shown


def medicine(now: Snapshot, briefing: Briefing) -> int:
    """How many items that restore HP are in the bag."""
    return sum(now.bag[item.name] for item in carried(now.bag, briefing.rulebook, ItemRole.HEAL))


def _party(briefing: Briefing, situation: Situation) -> str:
    """Only the strongest member, with shares in place of points: a small model cannot divide."""
    if not (party := situation.snapshot.party):
        return "nobody yet"
    member = party[strongest(situation.snapshot)]
    left, full = attack_pp(member, briefing.rulebook)
    parts = [
        f"{member.species} at level {member.level}",
        f"HP {10 * member.hp // member.max_hp}/10",
        f"PP {10 * left // full if full else 10}/10",
        *([] if member.status is Status.NONE else [member.status]),
    ]
    return ", ".join(parts) + (f", and {len(party) - 1} more" if party[1:] else "")

"""`--battle model`: a language model picks how to attack each of a trainer's creatures."""

import random
from collections import Counter
from typing import Any, NamedTuple

from pydantic import BaseModel

from ...bridge.creatures import Creature, Effect
from ...bridge.events import Recorder, TacticChosen
from ...bridge.mailbox import Mailbox
from ...bridge.mechanics.matchups import HOPELESS, turns_to_win, usable
from ...bridge.snapshot import Battle, Fight
from ..base import Briefing, NoDecision
from .backends.base import Request
from .choices import reply_schema
from .client import Client
from .pool import ModelPool
from .prompting.observation_text import vitals
from .prompting.templates import Templates

CHOOSERS = ("model", "fallback", "forced")
ATTACK, OPEN = "Attack with", "Open with"


class Tactic(NamedTuple):
    """One entry of the battle menu: a move, and what the prompt says of it."""

    move: int
    once: bool  # it prepares the attack, so the model is asked again afterwards
    note: str


class _TacticReply(BaseModel):
    """The model's choice of a tactic."""

    label: str = ""  # empty where the model gave no usable answer
    reason: str = ""


class _DuelState(BaseModel):
    """What is kept while one creature fights one foe."""

    key: str = ""
    order: _TacticReply | None = None
    openers: list[int] = []  # moves that were used to prepare
    foe_hp: int = 0


class LLMBattlePlanner:
    """Chooses attacks by asking a model. It implements `bridge.layers.AttackChooser`.

    The choice stands until either creature changes, or the move is no longer on offer.
    """

    def __init__(
        self,
        briefing: Briefing,
        models: ModelPool,
        client: Client,
        templates: Templates,
        mailbox: Mailbox[Any],
        record: Recorder,
    ) -> None:
        self._briefing, self._models, self._client, self._templates = briefing, models, client, templates
        self._mailbox, self._record = mailbox, record
        self._duel, self._posted = _DuelState(), False
        self._attacks, self.reason = Counter[str](), ""

    @property
    def attacks(self) -> dict[str, int]:
        """How many attacks were chosen by the model, by the fallback, and without a choice."""
        return {chooser: self._attacks[chooser] for chooser in CHOOSERS}

    @property
    def request_failed(self) -> bool:
        return self._mailbox.failed

    def attack(self, battle: Battle, usual: Fight, frame: int) -> Fight | None:
        duel = self._meet(battle)
        tactics = self._tactics(battle, duel.openers)
        self.reason = "No other attack would do anything." if len(tactics) == 1 else ""
        if len(tactics) < 2:
            self._attacks["forced"] += 1
            return next((Fight(tactic.move) for tactic in tactics.values()), usual)
        if duel.order is None or (duel.order.label and duel.order.label not in tactics):
            duel.order = self._order(battle, tactics, frame)
        if duel.order is None:
            return None
        if not duel.order.label:
            self._attacks["fallback"] += 1
            return usual
        self._attacks["model"] += 1
        self.reason = f"The model chose it. {duel.order.reason}".strip()
        if (tactic := tactics[duel.order.label]).once:
            duel.openers.append(tactic.move)
        return Fight(tactic.move)

    def state(self) -> dict[str, Any]:
        """Its state as JSON. A request that is under way is made again after a restart."""
        held = self._mailbox.held()
        return {
            "duel": self._duel.model_dump(),
            "attacks": dict(self._attacks),
            "held": held and [held[0], held[1].model_dump()],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._duel, self._attacks = _DuelState.model_validate(state["duel"]), Counter(state["attacks"])
        if not self._models.may_fall_back and self._duel.order and not self._duel.order.label:
            self._duel.order = None  # it was saved with a fallback, and there is none now
        if (held := state["held"]) and (held[1]["label"] or self._models.may_fall_back):
            self._mailbox.hold(held[0], _TacticReply.model_validate(held[1]))
            self._posted = True

    def close(self) -> None:
        self._mailbox.close()

    def _meet(self, battle: Battle) -> _DuelState:
        """The state of the duel with this foe, which is new if either creature has changed."""
        foe = battle.foe
        key = f"{battle.member} {foe.species} {foe.level} {len(battle.reserves)}"
        # The next trainer may have the very same creature, which shows in its health.
        if key != self._duel.key or foe.hp > self._duel.foe_hp:
            self._duel = _DuelState(key=key)
        self._duel.foe_hp = foe.hp
        return self._duel

    def _tactics(self, battle: Battle, openers: list[int]) -> dict[str, Tactic]:
        """Moves with PP that can do something to this foe, and that spare their user."""
        mine, foe, rules, tactics = battle.mine, battle.foe, self._briefing.rulebook, dict[str, Tactic]()
        for place, name in usable(mine):
            move, blow = rules.moves[name], rules.damage(mine, foe, name)
            odds = f"hits {blow.hit_chance:.0%}; {mine.moves[place].pp} PP"
            if move.effect is Effect.SACRIFICE:
                continue
            if turns_to_win(mine, foe, name, rules) < HOPELESS:
                note = f"{move.type}; {blow.low}-{blow.high} damage; {odds}"
                tactics[f"{ATTACK} {name}"] = Tactic(place, False, note)
            elif not move.power and blow.hit_chance and place not in openers:
                tactics[f"{OPEN} {name}"] = Tactic(place, True, f"no damage; effect: {move.effect}; {odds}")
        return tactics

    def _order(self, battle: Battle, tactics: dict[str, Tactic], frame: int) -> _TacticReply | None:
        if not self._posted:
            self._posted = True
            self._mailbox.post(frame, self._ask(self._request(battle, tactics)))
        if (order := self._mailbox.collect(frame)) is not None:
            self._posted = False
            for call in self._models.tracker.drain():
                self._record(call)
            self._record(TacticChosen(label=order.label, reason=order.reason, options=len(tactics)))
        return order

    def _request(self, battle: Battle, tactics: dict[str, Tactic]) -> Request:
        rng = random.Random(f"tactic {self._briefing.seed} {self._attacks.total()}")
        labels = rng.sample(list(tactics), len(tactics))
        fields = {
            "mine": _fighter(battle.mine),
            "foe": _fighter(battle.foe),
            "reserves": str(len(battle.reserves)),
            "options": "\n".join(f"- {label} ({tactics[label].note})" for label in labels),
        }
        messages = [{"role": "user", "content": self._templates.fill("battle.txt", fields)}]
        return Request(messages, reply_schema(labels), rng.getrandbits(30))

    async def _ask(self, request: Request) -> _TacticReply:
        try:
            reply = await self._models.choose(self._client, request)
        except NoDecision as error:
            return _TacticReply(reason=f"The model did not decide: {error}.")
        return _TacticReply(label=reply.choice, reason=reply.reason)


def is_tactic(schema: object) -> bool:
    """Whether a logged call with this reply schema asked for a tactic."""
    match schema:
        case {"properties": {"choice": {"enum": [_, *_] as labels}}}:
            return all(str(label).startswith((ATTACK, OPEN)) for label in labels)
        case _:
            return False


def _fighter(one: Creature) -> str:
    return f"{one.species} ({'/'.join(one.types)}), {vitals(one)}"

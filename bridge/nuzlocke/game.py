"""A game masked by Nuzlocke rules. Planners and battlers see only this, so the rules bind them all."""

from collections import Counter
from dataclasses import replace
from enum import IntEnum
from typing import Any, Literal

from ..controls import Direction, Routine
from ..events import Event, Recorder
from ..facts import Ability, Facts, can, knows
from ..game import Game, Machine
from ..snapshot import Limits, Mode, Snapshot
from .clauses import Clause, allowed_in_battle
from .referee import NuzlockeReferee

REMINDER = "Nuzlocke rules: a creature that faints is gone for good, and a lost battle ends the game."

Mask = Literal["subgoal", "battle", "order", "burial"]


class Overruled(Event):
    """The event of a mask replacing or refusing what a layer chose."""

    event: Literal["overruled"] = "overruled"
    mask: Mask
    detail: str


class Rank(IntEnum):
    """A party member's standing. The party is kept in this order, since a game sends out its first."""

    FIT = 0
    BENCHED = 1  # above the level cap
    DEAD = 2


class NuzlockeGame:
    """A wrapper of a `Game` whose snapshots hide what the rules forbid.

    The dead are left out of a snapshot while the player is free, and elsewhere have no HP.
    """

    def __init__(self, game: Game, machine: Machine, clauses: frozenset[Clause], record: Recorder) -> None:
        self.unmasked, self._machine, self._record = game, machine, record
        self.referee, self.overruled = NuzlockeReferee(game, clauses, record), Counter[str]()
        self._story = game.story.model_copy(update={"goal": f"{game.story.goal} {REMINDER}"})
        self._last: tuple[int, Snapshot] | None = None

    def __getattr__(self, name: str) -> Any:
        return self._story if name == "story" else getattr(self.unmasked, name)

    @property
    def lost(self) -> bool:
        self.snapshot()
        return self.referee.lost

    def overrule(self, mask: Mask, detail: str) -> None:
        """Counts and records that a mask went against a layer's choice."""
        self.overruled[mask] += 1
        self._record(Overruled(mask=mask, detail=detail))

    def snapshot(self) -> Snapshot:
        frame = self._machine.frame
        if self._last is None or self._last[0] != frame:
            now = self.unmasked.snapshot()
            self.referee.look(now, frame)
            self._last = frame, self._masked(now)
        return self._last[1]

    def glance(self) -> Snapshot:
        """A whole snapshot, since the referee must see every step."""
        return self.snapshot()

    def ranks(self, now: Snapshot) -> list[Rank]:
        cap = self.referee.level_cap(now)
        return [
            Rank.DEAD if one.dead else Rank.BENCHED if cap and one.level > cap else Rank.FIT
            for one in self.referee.ledger.roster.in_party()
        ]

    def misplaced(self) -> tuple[int, int] | None:
        """Two places to exchange, if the player is free and the party is out of order."""
        ranks = self.ranks(now) if (now := self.snapshot()).mode is Mode.FREE else []
        for place, rank in enumerate(ranks):
            if rank > (least := min(ranks[place:])):
                return place, ranks.index(least, place)
        return None

    def withdraw(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        if isinstance(what, str):
            return self.unmasked.withdraw(direction, what, count)
        living = [at for at, one in enumerate(self.referee.ledger.roster.in_storage()) if not one.dead]
        return self.unmasked.withdraw(direction, living[what])

    def _masked(self, now: Snapshot) -> Snapshot:
        referee, ledger = self.referee, self.referee.ledger
        meeting, ranks, battle, bag = ledger.meeting, self.ranks(now), now.battle, now.bag
        barred = {place for place, rank in enumerate(ranks) if rank is Rank.DEAD}
        if battle and meeting:
            barred |= {place for place, number in enumerate(ledger.roster.party) if number in meeting.benched}
            battle = replace(battle, catchable=battle.catchable and meeting.standing != "later")
            bag = allowed_in_battle(bag, self.unmasked.rulebook, referee.clauses)
        party = tuple(replace(one, hp=0) if at in barred else one for at, one in enumerate(now.party))
        stored = now.stored
        if now.mode is Mode.FREE:
            best = min([*ranks, Rank.BENCHED])
            party = party[: max((at + 1 for at, rank in enumerate(ranks) if rank == best), default=0)]
            boxed = zip(ledger.roster.in_storage(), stored, strict=False)
            stored = tuple(creature for member, creature in boxed if not member.dead)
        limits = Limits(
            referee.in_force,
            spent=tuple(ledger.spent),
            duplicates=tuple(ledger.owned) if Clause.DUPLICATES in referee.clauses else (),
            level_cap=referee.level_cap(now),
            leaders=self._story.leaders,
            battle_items=Clause.NO_ITEMS not in referee.clauses,
        )
        facts = self._facts(now) if barred else now.facts
        return replace(now, party=party, stored=stored, bag=bag, battle=battle, facts=facts, limits=limits)

    def _facts(self, now: Snapshot) -> Facts:
        lost, footing = self.referee.lost_abilities(now), self.referee.ledger.footing
        if footing and footing.afloat:  # the player may still make for the shore
            lost.discard(Ability.SWIM)
        return now.facts.difference(map(knows, lost), map(can, lost)) if lost else now.facts

    def state(self) -> dict[str, Any]:
        return {"ledger": self.referee.state(), "overruled": dict(self.overruled)}

    def restore(self, state: dict[str, Any]) -> None:
        self.referee.restore(state["ledger"])
        self.overruled, self._last = Counter(state["overruled"]), None

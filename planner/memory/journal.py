"""The journal: a run's episodic memory. It records what was tried, seen and heard, never what it means."""

from pydantic import BaseModel, ConfigDict

from ...bridge.events import Remarked
from ...bridge.facts import has
from ...bridge.geography import Specimen
from ...bridge.mechanics.party_health import strongest
from ...bridge.outcomes import Cause, Conversation, Outcome
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Subgoal, is_upkeep
from .intention import Intention

RECENT = 8
NOTES = 500
MOST_EARLIER = 2000
REMARKS = 3
REMARK_TURNS = 20  # subgoals for which a remark is shown

# Facts that come with any walk, and so do not show that the story has moved.
_INCIDENTAL = ("beaten:", "visited:", "gone:")


def story_facts(snapshot: Snapshot) -> frozenset[str]:
    """The facts that show how far the story has come."""
    return frozenset(fact for fact in snapshot.facts if not fact.startswith(_INCIDENTAL))


def best_level(snapshot: Snapshot) -> int:
    return snapshot.party[strongest(snapshot)].level if snapshot.party else 0


def _team_met(outcome: Outcome) -> tuple[Specimen, ...]:
    """The last trainer's team. Those that never came out are taken to be like the last that did."""
    if (log := outcome.defeat) and log.duels and not log.wild:
        names = [*log.team, *log.team[-1:] * log.duels[-1].foes_waiting]
    else:
        names = [name for team in outcome.teams_beaten[-1:] for name in team.split(", ") if name]
    return tuple(Specimen(species, int(level)) for species, level in (one.rsplit(" ", 1) for one in names))


class LastTry(BaseModel):
    """The latest try at the subgoals that share one `key`."""

    model_config = ConfigDict(frozen=True)

    subgoal: Subgoal
    cause: Cause | None  # None where the planner is not told
    detail: str = ""
    unexplained: bool = False  # nothing was told of how it went, or only that it failed
    tries: int = 1
    failures: int = 0  # in a row
    turn: int = 0  # how many subgoals had ended before this one
    chapter: int = 0  # `Journal.chapter` when it ended
    level: int = 0  # of the strongest party member when it ended
    foe_level: int | None = None
    got: tuple[str, ...] = ()  # items that were not in the bag before
    team: tuple[Specimen, ...] = ()  # of the last trainer met on any try, as far as it was seen

    @property
    def failed(self) -> bool:
        return self.cause not in (None, Cause.DONE)

    @property
    def was_cut_short(self) -> bool:
        """Whether a battle or a weak party ended it, which may have been on the way."""
        return self.cause in (Cause.WORN_OUT, Cause.LOST_BATTLE)


class StoryStep(BaseModel):
    """A subgoal during which story facts held for the first time."""

    model_config = ConfigDict(frozen=True)

    subgoal: Subgoal
    gave: tuple[str, ...]
    after: tuple[str, ...] = ()  # what the finding before it gave


class Note(BaseModel):
    """A model's own words, which the game has not confirmed."""

    model_config = ConfigDict(frozen=True)

    area: str
    text: str


class Journal(BaseModel):
    """What this run has tried, seen and heard. A turn is one subgoal.

    It is immutable, so a planner may keep one or read it from any thread. Updates return a new one.
    """

    model_config = ConfigDict(frozen=True)

    turn: int = 0
    chapter: int = 0  # rises whenever a story fact holds for the first time
    facts_seen: dict[str, int] = {}  # with the chapter that each began
    areas_seen: frozenset[str] = frozenset()
    attempts: dict[str, LastTry] = {}  # by `Subgoal.key`
    recent: tuple[LastTry, ...] = ()
    heard: dict[str, Conversation] = {}  # the latest words of each speaker, oldest first
    heard_earlier: tuple[Conversation, ...] = ()  # words that a speaker has since replaced
    heard_at: dict[str, int] = {}  # the turn on which each speaker last said something new
    remarks: tuple[tuple[int, Remarked], ...] = ()  # each with its turn, oldest first
    intention: Intention | None = None
    findings: tuple[StoryStep, ...] = ()
    recalled: tuple[StoryStep, ...] = ()  # from earlier runs
    notes: tuple[Note, ...] = ()

    def last(self, subgoal: Subgoal) -> LastTry | None:
        """The latest try at this subgoal, or at another with its key."""
        return self.attempts.get(subgoal.key)

    def told(self, remark: Remarked) -> "Journal":
        """Adds a remark. The operator's last few are kept; anyone else's replaces their earlier one."""
        own = [one for one in self.remarks if one[1].source == remark.source]
        others = [one for one in self.remarks if one not in own]
        kept = own[1 - REMARKS :] if remark.source == "operator" else []
        return self.model_copy(update={"remarks": (*others, *kept, (self.turn, remark))})

    def without_remarks_of(self, source: str) -> "Journal":
        return self.model_copy(
            update={"remarks": tuple(one for one in self.remarks if one[1].source != source)}
        )

    def noting(self, area: str, text: str) -> "Journal":
        """Adds a model's note on an area."""
        return self.model_copy(update={"notes": (*self.notes, Note(area=area, text=text))[-NOTES:]})

    @property
    def fresh_remarks(self) -> list[Remarked]:
        return [remark for turn, remark in self.remarks if self.turn - turn < REMARK_TURNS]

    def passing(self, area: str) -> "Journal":
        """Marks the area as visited."""
        if area in self.areas_seen:
            return self
        return self.model_copy(update={"areas_seen": self.areas_seen | {area}})

    def seeing(self, snapshot: Snapshot) -> "Journal":
        """Adds the snapshot's area and its new story facts."""
        new = dict.fromkeys(sorted(story_facts(snapshot).difference(self.facts_seen)), self.chapter + 1)
        return self.passing(snapshot.position.area).model_copy(
            update={"chapter": self.chapter + bool(new), "facts_seen": self.facts_seen | new}
        )

    def after(self, subgoal: Subgoal, outcome: Outcome | None, snapshot: Snapshot) -> "Journal":
        """Adds a subgoal that has ended. `outcome` is None where the planner is not told."""
        seen, before = self.seeing(snapshot), self.last(subgoal)
        # A tired party, or a plan that came late, says nothing against a subgoal.
        blameless = outcome is not None and outcome.cause in (Cause.WORN_OUT, Cause.STALE)
        failures = before.failures if before else 0
        if not blameless:
            failures = 0 if outcome is None or outcome.succeeded else failures + 1
        attempt = LastTry(
            subgoal=subgoal,
            cause=outcome.cause if outcome else None,
            detail=outcome.detail if outcome else "",
            unexplained=outcome in (None, Outcome(subgoal=subgoal, cause=Cause.NO_EFFECT)),
            tries=(before.tries if before else 0) + 1,
            failures=failures,
            turn=self.turn,
            chapter=seen.chapter,
            level=best_level(snapshot),
            foe_level=outcome.foe_level if outcome else None,
            got=tuple(item for item in snapshot.bag if outcome and has(item) in outcome.gained),
            team=(outcome and _team_met(outcome)) or (before.team if before else ()),
        )
        heard, heard_at, earlier = dict(self.heard), dict(self.heard_at), self.heard_earlier
        for conversation in outcome.conversations if outcome else ():
            speaker = conversation.thing or f"{conversation.area}/{conversation.speaker}"
            if (replaced := heard.pop(speaker, None)) != conversation:
                heard_at[speaker] = self.turn
                if replaced and replaced not in earlier:
                    earlier = (*earlier, replaced)[-MOST_EARLIER:]
            heard[speaker] = conversation
        return seen.model_copy(
            update={
                "turn": self.turn + 1,
                "attempts": {**self.attempts, subgoal.key: attempt},
                "recent": (*self.recent, attempt)[-RECENT:],
                "heard": heard,
                "heard_earlier": earlier,
                "heard_at": heard_at,
                "intention": self.intention and self.intention.after(subgoal, outcome, snapshot.facts),
                "findings": self._findings_after(outcome),
            }
        )

    def _findings_after(self, outcome: Outcome | None) -> tuple[StoryStep, ...]:
        if outcome is None or is_upkeep(outcome.subgoal):
            return self.findings
        gave = tuple(
            fact
            for fact in outcome.gained
            if not fact.startswith(_INCIDENTAL) and fact not in self.facts_seen
        )
        if not gave:
            return self.findings
        # A deed's test is the backbone's knowledge, which a later run may not be allowed.
        plain = outcome.subgoal.model_copy(update={"until": ()})
        after = self.findings[-1].gave if self.findings else ()
        return (*self.findings, StoryStep(subgoal=plain, gave=gave, after=after))

"""The tree's state: all that it keeps between rounds. Checkpoints store it under these field names."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, JsonValue, PlainSerializer

from ..bridge.controls import Direction
from ..bridge.creatures import Creature
from ..bridge.geography import Position
from ..bridge.mechanics.battle_log import BattleLog
from ..bridge.orders import Orders
from ..bridge.outcomes import Cause, Conversation, Outcome
from ..bridge.snapshot import Snapshot
from ..bridge.subgoals import Subgoal
from .frame_account import FrameAccount


@dataclass
class Stride:
    """A step whose result has not been looked at yet."""

    start: Position
    direction: Direction
    limited: bool = False  # the game counts the steps here, and throws the player out after the last


class Journey(BaseModel):
    """The progress of travel within one subgoal."""

    stride: Stride | None = None
    bumps: int = 0
    waited: int = 0  # frames, for someone to move
    spoken_to: bool = False  # since the last step that went as planned
    nearest: float | None = None  # the lowest cost so far, on the way to `heading`
    heading: str = ""
    fruitless: int = 0  # rounds since `nearest` last fell
    lever: int | None = None  # the one to work first, by its place in the atlas
    solved_for: list[str] | None = None  # the area and the facts for which `lever` was chosen
    escaped: bool = False  # or tried to. Once is enough: coming back may undo a puzzle, and so on for ever
    refused: list[str] = []  # supplies that the game would not have, each with its area


class Attempt(BaseModel):
    """The subgoal in hand, and its progress."""

    subgoal: Subgoal
    began: int
    start: Snapshot
    unvouched: bool = False  # the subgoal has an `until` that only adds to its usual test
    journey: Journey = Journey()
    spoke_with: Annotated[set[str], PlainSerializer(sorted)] = set()
    conversations: list[Conversation] = []
    tries: int = 0
    doubts: int = 0  # pauses for a scene to finish, since the last try
    dealt: bool = False  # in this visit to a shop
    ground: str | None = None  # the area chosen to train or catch in
    table: int = 0  # what is looked for there, by its place in `Area.tables`
    chores: int = 0  # visits to storage or to a giver, which the subgoal needed first
    pacing: bool = False  # the player has reached that ground
    idle_laps: int = 0  # in a row, on which the player did not move
    shunned: list[str] = []  # areas where the player may not fight
    flights: int = 0  # battles fled in a row
    missed: int = 0  # creatures that were to be caught, and were fled from
    failure: tuple[Cause, str] | None = None
    pressed: bool = False  # see `Evidence.pressed`
    teams_beaten: list[str] = []
    defeat: BattleLog | None = None
    foe_level: int | None = None
    hopeless: bool = False  # the battle that it lost was all but unwinnable

    @property
    def vouched(self) -> bool:
        """Whether the subgoal has an `until` that replaces its usual test."""
        return bool(self.subgoal.until) and not self.unvouched


class Lineup(BaseModel):
    """The two sides on a battle's first turn."""

    party: tuple[Creature, ...]
    bag: dict[str, int]
    foes: tuple[Creature, ...]
    avoidable: bool  # the battler could have ended it without winning: by flight, or with a catch


class BattleState(BaseModel):
    """A battle in progress."""

    owned: int  # creatures at its start, to tell a catch
    wild: bool = True
    foes: list[str] = []
    foe_level: int | None = None
    actions: list[str] = []
    fleeing: bool = False
    lost: bool = False
    lineup: Lineup | None = None
    log: BattleLog = BattleLog()


class TreeState(BaseModel):
    """All that the tree keeps between rounds."""

    attempt: Attempt | None = None
    outcome: Outcome | None = None
    bout: BattleState | None = None  # the battle in progress
    addressed: str | None = None  # the thing that A was last pressed on, until the player is free again
    answers: list[str] = []
    asked: list[str] = []  # the questions of this conversation
    first_answer: tuple[str, str, tuple[str, ...]] | None = None  # its question, the answer, and the others
    steps: dict[str, int] = {"policy": 0, "fallback": 0, "puzzle": 0}
    presses: dict[str, int] | None = None  # by who chose them; None in a run that began without the count
    held: Annotated[frozenset[str], PlainSerializer(sorted)] = frozenset()  # the buttons of the last press
    skill_endings: dict[str, dict[str, int]] = {}  # of the skill policy's episodes, by skill
    handed_back: list[str] = []  # skills that it got wrong; the next of each is the routine's
    frames: FrameAccount = FrameAccount()
    orders: Orders = Orders()
    stalled_frames: dict[str, int] = {}  # the watchdog's count for each skill, since the last progress
    stalls: int = 0  # skills that the watchdog has ended since then
    stuck: str | None = None
    custom: dict[str, JsonValue] = {}  # for added nodes to keep what must outlast a checkpoint

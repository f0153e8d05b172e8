"""The type of an option, and its kinds."""

from dataclasses import dataclass
from enum import StrEnum

from ...bridge.story import Deed
from ...bridge.subgoals import Subgoal


class OptionKind(StrEnum):
    """Where an option comes from. The menu has room for a few of each kind."""

    DEED = "deed"  # from the backbone
    RECALLED = "recalled"  # it moved the story in an earlier run
    NEARBY = "nearby"  # someone or something in this area
    ELSEWHERE = "elsewhere"  # someone or something in an area visited before
    EXPLORE = "explore"  # an area not visited yet
    RETURN = "return"  # a neighbouring area visited before
    KEY_ITEM = "key item"  # tried on something that shuts a way
    SAMPLE = "sample"  # one of an item that is on sale, in case it opens a way
    HEAL = "heal"
    BUY = "buy"
    TRAIN = "train"
    CATCH = "catch"
    TEACH = "teach"
    USE = "use"
    ARRANGE = "arrange"  # the party's order, and room in the party or the bag
    CUSTOM = "custom"  # from a user's `option_source`


@dataclass(frozen=True)
class Option:
    """A candidate subgoal: something that can be done now, with what is known of it."""

    kind: OptionKind
    subgoal: Subgoal
    steps: int  # of the walk to where it is carried out
    note: str = ""  # what is known of it: never advice
    deed: Deed | None = None
    awaited: bool = False  # another deed, or a way, depends on this deed
    lead: bool = False  # something that was heard points to it
    plain_note: str | None = None  # where the note says who spoke of it: the note without that

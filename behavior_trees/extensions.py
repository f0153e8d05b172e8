"""What `--extend MODULE` adds to the tree: branches, and subtrees for new kinds of subgoal.

The decorators only mark functions, and `Extension.of` collects them from a module. So importing a module
changes no run that did not name it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, get_args

from py_trees.behaviour import Behaviour

from ..bridge.subgoals import CustomSubgoal

if TYPE_CHECKING:
    from .blackboard import Blackboard

Build: TypeAlias = Callable[["Blackboard"], Behaviour]
# Before the reflexes; whenever the player is free; or with a subgoal in hand, before it is carried out.
Slot: TypeAlias = Literal["reflex", "free", "subgoal"]


class Branch(NamedTuple):
    """A subtree, and where in the tree it goes."""

    slot: Slot
    build: Build


class SubgoalKind(NamedTuple):
    """A class of subgoal, and the subtree that carries it out."""

    subgoal: type[CustomSubgoal]
    build: Build


def nearest_kind(subgoal: type, kinds: Iterable[SubgoalKind]) -> SubgoalKind | None:
    """The kind that carries out this class of subgoal: its own, or else that of its nearest base."""
    by_class = {kind.subgoal: kind for kind in kinds}
    return next((by_class[base] for base in subgoal.__mro__ if base in by_class), None)


def branch(slot: Slot) -> Callable[[Build], Branch]:
    """Marks a function that builds a branch from the blackboard."""
    if slot not in get_args(Slot):
        raise ValueError(f"the slot of @branch(...) is one of {', '.join(get_args(Slot))}, not {slot!r}")
    return lambda build: Branch(slot, build)


def subgoal_kind(subgoal: type[CustomSubgoal]) -> Callable[[Build], SubgoalKind]:
    """Marks a function that builds, from the blackboard, the subtree for this class of subgoal."""
    if not (isinstance(subgoal, type) and issubclass(subgoal, CustomSubgoal)):
        raise TypeError(f"@subgoal_kind(...) takes a subclass of CustomSubgoal, not {subgoal!r}")
    return lambda build: SubgoalKind(subgoal, build)


@dataclass(frozen=True)
class Extension:
    """Additions to the tree. Within a slot, the earlier branch has priority."""

    branches: tuple[Branch, ...] = ()
    kinds: tuple[SubgoalKind, ...] = ()

    @classmethod
    def of(cls, module: ModuleType) -> "Extension":
        """All that is marked in the module or imported into it, in the order of definition."""
        found = vars(module).values()
        branches = dict.fromkeys(one for one in found if isinstance(one, Branch))
        return cls(
            tuple(branches), tuple(dict.fromkeys(one for one in found if isinstance(one, SubgoalKind)))
        )

    def __add__(self, other: "Extension") -> "Extension":
        """Both together. What two modules share, since one imports it from the other, counts once."""
        branches, kinds = self.branches + other.branches, self.kinds + other.kinds
        return Extension(tuple(dict.fromkeys(branches)), tuple(dict.fromkeys(kinds)))

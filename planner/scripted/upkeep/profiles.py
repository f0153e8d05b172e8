"""The settings of upkeep, and what a planner can ask of it for one goal."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ....bridge.facts import Ability


@dataclass(frozen=True)
class Profile:
    """How cautious upkeep is. Strain is the HP that a battle should cost, as a share of a creature's."""

    loss_frames: int  # what a lost battle costs, beside its turns, the money and the way back
    hard_strain: float  # from which a battle gets a forecast
    easy_strain: float  # up to which a trainer may be fought on an errand
    rollouts: int
    rest_worth: float  # multiplies the frames that missing HP and PP are worth
    potions: int  # carried at all times, like the two below
    cures: int
    balls: int = 0
    spare_slot: bool = False  # a fighter gives a place to one weak field move, which saves a catch
    candy: int = 5000  # the frames that a level is worth before the last battles
    hardest: int = 1  # of the battles before the next healer, that are forecast in a row
    # Where a faint is for good: it counts as a loss, and no trainer may have more than this chance of causing
    # one without items.
    most_faint_risk: float | None = None


EXPLORER = Profile(
    loss_frames=2500, hard_strain=0.75, easy_strain=0.75, rollouts=15, rest_worth=1.0, potions=5, cures=2
)
# The route cannot turn to another goal after a loss, and names what to carry where that matters.
# It also brings a strong creature to the last battles, which then need few levels.
ROUTE = replace(EXPLORER, loss_frames=4000, potions=4, spare_slot=True, candy=1800)
NUZLOCKE = Profile(
    loss_frames=1_500_000,
    hard_strain=0.3,
    easy_strain=0.3,
    rollouts=36,
    rest_worth=4.0,
    potions=8,
    cures=3,
    balls=5,
    hardest=2,
    most_faint_risk=0.04,
)


@dataclass(frozen=True)
class Requirements:
    """What the planner knows that its goal needs, beside what forecasts show."""

    level: int = 0
    stock: Mapping[str, int] = field(default_factory=dict)
    abilities: tuple[Ability, ...] = ()
    money: int = 0
    rest: bool = False  # the goal is a hard one, whatever is known of its battles
    avoid_trainers: bool = False  # the party has experience to spare
    keep_healer: bool = False  # an escape to the last healer is to come
    keep: frozenset[str] = frozenset()  # items not to part with
    knows_keys: bool = False  # `keep` has every key item that is still needed
    later: frozenset[str] = frozenset()  # things that the planner will go to in its own time

"""The one check of a subgoal's preconditions, for the tree and for the planner's side."""

from typing import NamedTuple

from .creatures import Rulebook
from .facts import holds
from .geography import Atlas, Tile
from .layers import Reach
from .outcomes import Cause
from .snapshot import Snapshot
from .subgoals import (
    Buy,
    Catch,
    Choose,
    Deposit,
    Discard,
    Fetch,
    GoTo,
    Heal,
    Sell,
    Store,
    Subgoal,
    Train,
    Use,
    Withdraw,
    rested,
)


class Unmet(NamedTuple):
    """A precondition that does not hold."""

    cause: Cause  # INVALID or STALE
    detail: str


def check_preconditions(
    subgoal: Subgoal, now: Snapshot, atlas: Atlas, rulebook: Rulebook, reach: Reach | None = None
) -> Unmet | None:
    """The first precondition of the subgoal that does not hold, or None.

    A subgoal is invalid if it names what does not exist, or what the player lacks. With `reach`, it is first
    checked for being stale: needless, unaffordable or out of reach at this moment. The tree leaves that out,
    and lets the game show it.
    """
    if reach is not None and (why := _why_stale(subgoal, now, rulebook, reach)):
        return Unmet(Cause.STALE, why)
    why = _why_invalid(subgoal, now, atlas, rulebook)
    return Unmet(Cause.INVALID, why) if why else None


def _why_stale(subgoal: Subgoal, now: Snapshot, rulebook: Rulebook, reach: Reach) -> str | None:
    if subgoal.until and holds(subgoal.until, now.facts):
        return "it has already happened"
    match subgoal:
        case Use(item=item) | Sell(item=item) | Discard(item=item) | Store(item=item) if item not in now.bag:
            return f"there is no {item} in the bag"
        case Buy(item=item, count=count) if item in rulebook.items:
            if (count - now.bag.get(item, 0)) * rulebook.items[item].price > now.money:
                return "there is not enough money"
        case Heal() if all(map(rested, now.party)):
            return "the party is already rested"
        case Train(level=level) if now.party and now.party[0].level >= level:
            return "the level is already reached"
    return "there is no way there now" if reach.to_subgoal(subgoal) is None else None


def _why_invalid(subgoal: Subgoal, now: Snapshot, atlas: Atlas, rulebook: Rulebook) -> str | None:
    fields = vars(subgoal)
    for field, known in (("thing", atlas.things), ("area", atlas.areas), ("item", rulebook.items)):
        if (name := fields.get(field)) is not None and name not in known:
            return f"There is no {field} {name!r}."
    if (member := fields.get("member")) is not None and member >= len(now.party):
        return f"The party has {len(now.party)} members."
    match subgoal:
        case GoTo(area=area, cell=(x, y)):
            tiles = atlas.areas[area].tiles
            inside = 0 <= y < tiles.shape[0] and 0 <= x < tiles.shape[1]
            return None if inside and tiles[y, x] != Tile.WALL else f"Nobody can stand at {x, y}."
        case Use(item=item) if item not in now.bag:
            return f"There is no {item} in the bag."
        case Sell(item=item) if rulebook.items[item].permanent:
            return f"{item} cannot be sold."
        case Fetch(item=item, count=count) if now.bag.get(item, 0) + now.stored_items.get(item, 0) < count:
            return f"Storage has {now.stored_items.get(item, 0)} of {item}."
        case Choose(entry=entry) if entry >= len(now.entries):
            return f"The menu has {len(now.entries)} entries." if now.entries else "No menu is open."
        case Train() | Catch() if not now.party:
            return "There is no creature to fight with."
        case Catch(species=species) if unknown := set(species) - rulebook.species.keys():
            return f"There is no species {min(unknown)!r}."
        case Deposit() if len(now.party) == 1:
            return "The last party member cannot be stored."
        case Withdraw(index=index) if index >= len(now.stored) or now.places_taken >= rulebook.party_size:
            return "There is no such creature in storage, or no room for it."
        case _:
            return None

"""When a subgoal ends, and with what outcome."""

from ..bridge.controls import Routine
from ..bridge.creatures import ItemRole
from ..bridge.game import Game
from ..bridge.geography import Position, Tile
from ..bridge.mechanics.party_health import WORN_OUT, party_health
from ..bridge.mechanics.remedies import carried
from ..bridge.outcomes import Cause, Outcome
from ..bridge.snapshot import Snapshot
from ..bridge.subgoals import (
    Catch,
    Deposit,
    Discard,
    GoTo,
    Heal,
    Lead,
    Sell,
    Subgoal,
    Train,
    Use,
    Withdraw,
    rested,
)
from ..executor.pathfinding.interaction_tiles import tile_at
from .blackboard import Blackboard
from .duties import needs_new_plan

MOST_FLIGHTS = 8  # in a row, while training


def objection(subgoal: Subgoal, game: Game, now: Snapshot) -> str | None:
    """Why the subgoal names what does not exist, or what the player does not have."""
    atlas, rules, fields = game.atlas, game.rulebook, vars(subgoal)
    for field, known in (("thing", atlas.things), ("area", atlas.areas), ("item", rules.items)):
        if (name := fields.get(field)) is not None and name not in known:
            return f"There is no {field} {name!r}."
    if (fields.get("member") or 0) >= len(now.party) and fields.get("member") is not None:
        return f"The party has {len(now.party)} members."
    match subgoal:
        case GoTo(area=area, cell=(x, y)) if tile_at(atlas.areas[area], Position(area, x, y)) == Tile.WALL:
            return f"Nobody can stand at {x, y}."
        case Use(item=item) if item not in now.bag:
            return f"There is no {item} in the bag."
        case Sell(item=item) if rules.items[item].permanent:
            return f"{item} cannot be sold."
        case Train() | Catch() if not now.party:
            return "There is no creature to fight with."
        case Catch(species=species) if unknown := set(species) - rules.species.keys():
            return f"There is no species {min(unknown)!r}."
        case Deposit() if len(now.party) == 1:
            return "The last party member cannot be stored."
        case Withdraw(index=index) if index >= len(now.stored) or now.places_taken >= rules.party_size:
            return "There is no such creature in storage, or no room for it."
        case _:
            return None


def _verdict(context: Blackboard) -> tuple[Cause, str] | None:
    attempt, now, rules = context.attempt, context.now, context.game.rulebook
    subgoal, lost = (
        attempt.subgoal,
        attempt.failure and attempt.failure[0] in (Cause.LOST_BATTLE, Cause.INVALID),
    )
    # A blackout heals and moves the player, which must not pass for the subgoal's own doing.
    if (attempt.vouched or not lost) and subgoal.achieved(context.evidence):
        return Cause.DONE, ""
    if attempt.failure:
        return attempt.failure
    if context.machine.frame - attempt.began > subgoal.budget:
        return Cause.OUT_OF_BUDGET, f"It took more than {subgoal.budget} frames."
    if isinstance(subgoal, Catch) and not carried(now.bag, rules, ItemRole.CAPTURE):
        area = context.game.atlas.areas.get(attempt.ground or subgoal.area or "")
        if area is None or not area.preserve:  # there, they are handed out
            return Cause.INVALID, "There is nothing left to catch it with."
    if isinstance(subgoal, Train) and attempt.flights >= MOST_FLIGHTS:
        if rested(now.party[0]):
            return Cause.NO_EFFECT, "The creatures here are too hard to beat."
        return Cause.WORN_OUT, "The party is too weak to fight here."
    mending = isinstance(subgoal, Heal | Use | Lead | Discard)
    weak = party_health(now, rules) < WORN_OUT <= party_health(attempt.start, rules)
    if not mending and (weak or needs_new_plan(context)):
        return Cause.WORN_OUT, "The party has grown weak on the way."
    return None


def conclude(context: Blackboard) -> Routine[None] | None:
    if (verdict := _verdict(context)) is None:
        return None
    attempt, memory = context.attempt, context.memory
    memory.outcome = Outcome(
        subgoal=attempt.subgoal,
        cause=verdict[0],
        detail=verdict[1],
        frames=context.machine.frame - attempt.began,
        conversations=tuple(attempt.conversations),
        gained=tuple(sorted(context.now.facts - attempt.start.facts)),
        foe_level=attempt.foe_level,
        unvouched=attempt.unvouched,
        hopeless=attempt.hopeless and verdict[0] is Cause.LOST_BATTLE,
    )
    memory.attempt, memory.answers = None, []
    context.router.obstructions.clear()
    return _hand_back(context, idle=not memory.outcome.frames)


def _hand_back(context: Blackboard, idle: bool) -> Routine[None]:
    """The next subgoal can start on this same frame, unless this one took none."""
    if idle:
        yield from context.game.idle(1)

"""The way to a subgoal in words, or what shuts it."""

from ...bridge.facts import Ability, knows
from ...bridge.layers import Obstacle, ObstacleKind
from ...bridge.outcomes import Cause
from ...bridge.subgoals import GoTo, Subgoal
from .targets import Targets

_TERRAIN = {
    Ability.CUT: "something that must be cut",
    Ability.SWIM: "water",
    Ability.PUSH: "a boulder",
    Ability.SMASH: "a rock that must be broken",
    Ability.CALM: "rough water",
    Ability.CLIMB: "falling water",
}
QUOTED = 200  # characters


def why_no_way(subgoal: Subgoal, targets: Targets) -> str:
    """A sentence on what is in the way of a subgoal that cannot be reached."""
    if not (obstacles := targets.reach.obstacles(subgoal)):
        return "No way there is on the map."
    listed = "; or, by another way, ".join(dict.fromkeys(_in_words(one, targets) for one in obstacles))
    was_refused = any(one.kind is ObstacleKind.REFUSAL for one in obstacles)
    advice = " Nothing has changed since; to try again even so, add `anyway`." * was_refused
    return f"No way there is open. In the way: {listed}.{advice}"


def way_to_look(subgoal: Subgoal, targets: Targets) -> GoTo | None:
    """The walk to the unvisited area in which the most direct way is shut, where the player can see why."""
    first = next(iter(targets.reach.obstacles(subgoal)), None)
    if first is None or targets.known.knows_of(first) or targets.reach.to_area(first.position.area) is None:
        return None
    return GoTo(area=first.position.area)


def _in_words(obstacle: Obstacle, targets: Targets) -> str:
    if not targets.known.knows_of(obstacle):
        return "something in a place that you have not visited (go, and you will get as far as there)"
    place = obstacle.position
    where = f"in {targets.atlas.areas[place.area].name} at {place.x},{place.y}"
    seen = {thing.id: thing for thing in targets.known.things_in(place.area)}
    thing = seen.get(obstacle.thing or "")
    match obstacle.kind:
        case ObstacleKind.TERRAIN:
            assert obstacle.ability is not None
            ground = _TERRAIN.get(obstacle.ability, "the ground")
            return f"{ground} {where} ({_remedy(obstacle.ability, targets)})"
        case ObstacleKind.THING:
            return f"{targets.label(thing) if thing else 'someone or something'}, standing {where}"
        case ObstacleKind.LOCK:
            return f"a door or passage that is shut {where}" + (f" ({targets.label(thing)})" if thing else "")
        case ObstacleKind.GATE:
            return f"a barrier {where} ({obstacle.about})"
        case ObstacleKind.REFUSAL:
            return f"you were turned back {where}{_refusal_in(place.area, targets)}"


def _refusal_in(area: str, targets: Targets) -> str:
    """The words with which the player was last turned back there, in brackets."""
    tries = [one for one in targets.situation.journal.attempts.values() if one.cause is Cause.TURNED_BACK]
    said = [one.text for one in targets.known.heard if one.area == area]
    words = [text for text in said if any(last.detail.endswith(text) for last in tries)]
    return f' ("{words[-1][-QUOTED:]}")' if words else ""


def _remedy(ability: Ability, targets: Targets) -> str:
    moves = " or ".join(move.name for move in targets.rulebook.moves.values() if move.ability is ability)
    if knows(ability) in targets.now.facts:
        return f"the party knows {moves}, and may not use it outside battle yet"
    return f"a party member must know {moves}" if moves else "it cannot be passed"

"""Looking for wild creatures, to train on or to catch: in grass, on water or with a rod."""

from py_trees.behaviour import Behaviour

from ...bridge.controls import Direction
from ...bridge.creatures import ItemRole
from ...bridge.geography import Area, Tile, WildTable
from ...bridge.mechanics.grinding import safe_training_areas, training_areas
from ...bridge.mechanics.hunts import can_pay_admission, habitats, hunts, owns
from ...bridge.mechanics.remedies import carried
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Catch, Train
from ...executor.pathfinding.interaction_tiles import encounter_tiles, tile_at, wild_mask
from ...executor.pathfinding.segments import PathSegment
from ..blackboard import Blackboard
from ..navigation.routing import Destination
from ..navigation.travel import MOST_FRUITLESS, travel
from ..navigation.walking import walk_subtree
from ..nodes import Action, SkillNode, While, sequence
from ..skills.menus import CastRod
from .chores import chores_branch

LAP = 5  # steps
MOST_VISITS = 3  # to a preserve, that one subgoal pays for
NO_GROUND = "No ground with such creatures can be reached."


def hunting_subtree(blackboard: Blackboard) -> Behaviour:
    """It never ends by itself: the subgoal's test or a failure ends it."""
    cast = sequence(
        "fish",
        Action(blackboard, "count the cast", _count_cast),
        SkillNode(blackboard, "cast the rod", _cast),
    )
    lap = sequence(
        "walk a lap", Action(blackboard, "check for headway", _check_headway), walk_subtree(blackboard)
    )
    return sequence(
        "go to the ground and look",
        Action(blackboard, "choose the ground", _choose_ground),
        chores_branch(blackboard),
        travel(blackboard, _ground),
        While(blackboard, "nothing bites", lambda board: _chosen(board)[1].rod, cast),
        While(blackboard, "no wild creature appears", lambda _: True, lap),
    )


def _chosen(blackboard: Blackboard) -> tuple[Area, WildTable]:
    area = blackboard.game.atlas.areas[blackboard.attempt.ground or ""]
    return area, area.tables[blackboard.attempt.table]


def _choose_ground(blackboard: Blackboard) -> None:
    """Sets `Attempt.ground` and `Attempt.table`, unless those that were chosen still serve."""
    attempt, now = blackboard.attempt, blackboard.now
    if isinstance(attempt.subgoal, Train):
        attempt.ground = attempt.ground or _training_ground(blackboard, attempt.subgoal)
        if attempt.ground is None or not blackboard.game.atlas.areas[attempt.ground].wild:
            blackboard.fail(Cause.NO_ROUTE, NO_GROUND, may_pass=True)
        return
    assert isinstance(attempt.subgoal, Catch)
    if attempt.ground is not None:
        spent = now.limits is not None and attempt.ground in now.limits.spent
        if not spent and not (_chosen(blackboard)[0].preserve and _why_no_visit(blackboard)):
            return
    _choose_hunt(blackboard, attempt.subgoal)


def _training_ground(blackboard: Blackboard, subgoal: Train) -> str | None:
    game, now, shunned = blackboard.game, blackboard.now, blackboard.attempt.shunned
    if subgoal.area is not None:
        return subgoal.area if subgoal.area not in shunned else None
    survey = safe_training_areas if now.limits else training_areas
    prospects = survey(now, game.atlas, game.rulebook, blackboard.router.survey(now), shunned)
    return max(prospects, default=(0, None))[1]


def _choose_hunt(blackboard: Blackboard, subgoal: Catch) -> None:
    attempt, now, game = blackboard.attempt, blackboard.now, blackboard.game
    homes, no_visit = habitats(game.atlas, subgoal, now.limits), _why_no_visit(blackboard)
    nets = carried(now.bag, game.rulebook, ItemRole.CAPTURE)
    armed = any(net.name not in blackboard.state.orders.keep for net in nets)
    tables = [
        (area, table)
        for area, table in homes
        if (not no_visit if area.preserve else armed and area.id not in attempt.shunned)
    ]
    found = hunts(subgoal.species, tables, now, game.atlas, game.rulebook, blackboard.router.survey(now))
    if subgoal.area is not None:  # whoever named the place may know of no other rod
        found = [one for one in found if one.table.rod is None or owns(one.table.rod, now)] or found
    attempt.ground = found[0].area.id if found else None
    if found:
        attempt.table = found[0].area.tables.index(found[0].table)
    elif no_visit and any(area.preserve for area, _ in homes):
        blackboard.fail(Cause.NO_EFFECT, no_visit)
    else:
        blackboard.fail(Cause.NO_ROUTE, NO_GROUND, may_pass=True)


def _why_no_visit(blackboard: Blackboard) -> str | None:
    """Why the player, who is outside the preserve, may not go in. Its steps or its balls end a visit."""
    now, atlas = blackboard.now, blackboard.game.atlas
    if (terms := atlas.admission) is None or now.steps_left is not None:
        return None
    if (paid := blackboard.attempt.start.money - now.money) >= MOST_VISITS * terms.fee:
        return f"{MOST_VISITS} visits cost {paid}, and none was caught."
    return None if can_pay_admission(now, atlas) else f"A visit costs {terms.fee}, and {now.money} is left."


def _lap(blackboard: Blackboard, area: Area, table: WildTable) -> PathSegment | None:
    """The longest straight run of the table's ground, with nobody on it, from here."""
    now = blackboard.now
    edge_costs = blackboard.router.cost_model.under(blackboard.router.circumstances(now))
    taken = {*now.actors.values(), *(link.cell for link in area.links), *table.barren}

    def run(direction: Direction) -> tuple[tuple[int, int], ...]:
        here, cells = now.position, []
        while len(cells) < LAP and not area.fences[here.y, here.x] >> direction & 1:
            here = here.ahead(direction)
            if (
                tile_at(area, here) != table.tile
                or here.cell in taken
                or edge_costs.shut[blackboard.router.graph.node(here)]
            ):
                break
            cells.append(here.cell)
        return tuple(cells)

    cells = max(map(run, Direction), key=len)
    return PathSegment(now.position, cells, pacing=True) if cells else None


def _ground(blackboard: Blackboard) -> Destination | None:
    """None once the player is on the shore, or on the ground with room for a lap as `Round.segment`."""
    (area, table), here = _chosen(blackboard), blackboard.now.position
    if here.area == area.id and tile_at(area, here) != Tile.WALL and wild_mask(area, table)[here.y, here.x]:
        if table.rod:
            blackboard.attempt.journey.stride = None
            return None
        blackboard.round.segment = _lap(blackboard, area, table)
    if blackboard.round.segment:
        return None
    return Destination(area.id, set(encounter_tiles(area, table)) - {here})


def _count_cast(blackboard: Blackboard) -> None:
    """Fails if cast after cast has brought no battle, which would have set the count back."""
    journey, here = blackboard.attempt.journey, blackboard.now.position
    journey.fruitless += 1
    if journey.fruitless > MOST_FRUITLESS:
        blackboard.fail(Cause.NO_EFFECT, f"Nothing bites at {here.cell} in {here.area}.")


def _cast(blackboard: Blackboard) -> CastRod:
    (area, table), now = _chosen(blackboard), blackboard.now
    assert table.rod is not None
    ways = (way for way in (now.facing, *Direction) if tile_at(area, now.position.ahead(way)) == table.tile)
    return CastRod(table.rod, next(ways))


def _check_headway(blackboard: Blackboard) -> None:
    """Fails if lap after lap has not moved the player."""
    attempt, here = blackboard.attempt, blackboard.now.position
    stride, attempt.pacing = attempt.journey.stride, True
    attempt.idle_laps = attempt.idle_laps + 1 if stride and stride.start == here else 0
    if attempt.idle_laps > MOST_FRUITLESS:
        blackboard.fail(Cause.STALLED, f"No headway from {here.cell} in {here.area}.")

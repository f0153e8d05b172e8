"""Chores: what a subgoal needs done first. They are a box with room, a place in the bag, and a rod."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...bridge.controls import Direction
from ...bridge.geography import Thing, ThingKind
from ...bridge.mechanics.hunts import rod_givers
from ...bridge.mechanics.remedies import free_places, least_useful
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Catch, Fetch, Heal, TalkTo
from ...executor.pathfinding.interaction_tiles import InteractionTiles, tiles_beside
from ..blackboard import Blackboard
from ..navigation.routing import Destination
from ..navigation.travel import travel
from ..nodes import Action, SkillNode, While, sequence
from ..skills.base import Skill
from ..skills.field import UseThing
from ..skills.menus import ChangeBox, PutInStorage, TakeFromStorage

MOST_CHORES = 5  # a subgoal can need three, so more means that the game refuses one


class Chore(NamedTuple):
    """One skill, to be used at any of some things."""

    things: list[Thing]
    skill: Callable[[Direction, str], Skill]  # from the way to face, and the thing that is faced
    refusal: str  # why the subgoal fails if it cannot be done


def chores_branch(blackboard: Blackboard) -> While:
    def due(board: Blackboard) -> tuple[Chore, InteractionTiles]:
        chore = _next_chore(board)
        assert chore is not None
        return chore, tiles_beside(board.game.atlas, chore.things, board.now)

    def destination(board: Blackboard) -> Destination:
        chore, tiles = due(board)
        return Destination(chore.refusal, tiles)

    def check_tries(board: Blackboard) -> None:
        if board.attempt.chores >= MOST_CHORES:
            board.fail(Cause.NO_EFFECT, due(board)[0].refusal)

    def skill(board: Blackboard) -> Skill:
        chore, tiles = due(board)
        board.attempt.chores += 1
        return chore.skill(*tiles[board.now.position])

    do_it = sequence(
        "do the chore",
        travel(blackboard, destination),
        Action(blackboard, "check the tries", check_tries),
        SkillNode(blackboard, "change box, store an item or get the rod", skill),
    )
    return While(blackboard, "a box, a place in the bag or a rod is needed first", _next_chore, do_it)


def _storage(things: Iterable[Thing]) -> list[Thing]:
    return [thing for thing in things if thing.kind is ThingKind.STORAGE]


def _next_chore(blackboard: Blackboard) -> Chore | None:
    attempt, now, atlas = blackboard.attempt, blackboard.now, blackboard.game.atlas
    match attempt.subgoal:
        case Catch() if now.box_full:
            return _new_box(atlas.things.values())
        case TalkTo(thing=thing) if now.box_full and _may_bring_a_creature(blackboard, thing):
            return _new_box(atlas.things.values())
        case Heal() if now.box_full and not attempt.chores:  # in passing, for catches that nobody plans
            chore = _new_box(atlas.areas[now.position.area].things)
            return chore if chore.things else None
        case Catch() if attempt.ground and (rod := atlas.areas[attempt.ground].tables[attempt.table].rod):
            return _place_for(blackboard, rod) or _rod(blackboard, rod)
        case Fetch(item=item):
            return _place_for(blackboard, item)
        case _:
            return None


def _may_bring_a_creature(blackboard: Blackboard, thing: str) -> bool:
    atlas = blackboard.game.atlas
    if gift := atlas.gifts.get(thing):
        return not (gift.rod or gift.needs_place)
    return atlas.things[thing].kind is ThingKind.CREATURE and bool(blackboard.state.orders.catch)


def _new_box(things: Iterable[Thing]) -> Chore:
    return Chore(_storage(things), lambda facing, _: ChangeBox(facing), "The party and every box are full.")


def _place_for(blackboard: Blackboard, item: str) -> Chore | None:
    """Stores the least useful item, if the bag has no place for this one."""
    bag, rules = blackboard.now.bag, blackboard.game.rulebook
    if item in bag or not rules.items[item].bulky or free_places(bag, rules) > 0:
        return None
    if (spare := least_useful(bag, rules, blackboard.state.orders.keep)) is None:
        return None
    return Chore(
        _storage(blackboard.game.atlas.things.values()),
        lambda facing, _: PutInStorage(facing, spare.name),
        "The bag is full, and so is storage.",
    )


def _rod(blackboard: Blackboard, rod: str) -> Chore | None:
    now, atlas, refusal = blackboard.now, blackboard.game.atlas, f"The {rod} could not be got."
    if rod in now.bag:
        return None
    if rod in now.stored_items:
        return Chore(_storage(atlas.things.values()), lambda facing, _: TakeFromStorage(facing, rod), refusal)
    givers = [atlas.things[thing] for thing in rod_givers(rod, atlas)]
    return Chore(givers, lambda facing, thing: UseThing(thing, facing), refusal)

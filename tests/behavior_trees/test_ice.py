"""Ice, boulders that are only in the way, and links that take an ability, on worlds drawn in text."""

import random

import pytest
from drawn_world import UP, DrawnGame, area, atlas, thing
from support.rig import Rig
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.facts import Ability, aside, can, gone
from tallgrass.bridge.geography import Door, Lever, Link, LinkKind, Operation, Position, ThingKind, Tile
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Question
from tallgrass.bridge.subgoals import GoTo, TalkTo

BOULDER, PUSH = {"kind": ThingKind.BOULDER}, can(Ability.PUSH)


def rig(world, start=("a", 0, 0), facts=()):
    game = DrawnGame(world, start, facts)
    return Rig(game, game)


def places_reached(world, facts):
    """By trying every step in the game itself."""
    found, waiting = set(), [Position("a", 0, 0)]
    while waiting:
        if (here := waiting.pop()) not in found:
            found.add(here)
            for direction in Direction:
                game = DrawnGame(world, here, facts)
                list(game.step(direction))
                waiting.append(game.position)
    return found


@pytest.mark.parametrize("seed", range(25))
def test_search_finds_just_the_places_that_sliding_reaches_and_the_tree_gets_to_them(seed):
    luck = random.Random(seed)
    rows = ["".join(luck.choices("_.#", (6, 2, 1), k=7)) for _ in range(7)]
    stones = [thing(f"a/stone-{n}", luck.randint(1, 6), luck.randint(0, 6)) for n in range(4)]
    world = atlas(area("a", " ".join(["." + rows[0][1:], *rows[1:]]), things=tuple(stones)))
    facts = [gone(stone.id) for stone in stones[:2]]
    run, reached = rig(world, facts=facts), places_reached(world, facts)
    reach = run.router.survey(run.now)
    everywhere = (Position("a", x, y) for x in range(7) for y in range(7))
    assert {place for place in everywhere if reach.to_position(place) is not None} == reached
    run.succeed(GoTo(area="a", cell=max(reached, key=reach.to_position).cell))
    assert run.tree.steps["fallback"] == 0


def test_a_hop_onto_ice_slides_on():
    run = rig(atlas(area("a", ". v _ _ .")))
    assert run.do(GoTo(area="a", cell=(0, 3))).cause is Cause.NO_ROUTE
    run.succeed(GoTo(area="a", cell=(0, 4)))


def test_a_boulder_is_dropped_from_above_to_stop_a_slide():
    upper = area(
        "a",
        ".... ....",
        links=(Link((3, 1), Position("b", 0, 0)),),
        things=(thing("a/rock", 1, 0, **BOULDER),),
    )
    lower = area("b", ".____ ##.##", things=(thing("b/rock", 3, 0, **BOULDER),))
    drop = Lever(
        (gone("a/rock"), f"!{gone('b/rock')}"), (PUSH, f"!{gone('a/rock')}"), "a/rock", Position("a", 3, 0)
    )
    world, alcove = atlas(upper, lower, levers=[drop]), GoTo(area="b", cell=(2, 1))
    assert rig(world, facts=[gone("b/rock")]).do(alcove).cause is Cause.NO_ROUTE
    run = rig(world, facts=[gone("b/rock"), PUSH])
    run.succeed(alcove)
    assert run.tree.steps["puzzle"] == 3  # two pushes and the slide


def test_a_boulder_that_is_only_in_the_way_is_pushed_aside():
    hall = area("a", ".... ##.#", things=(thing("a/rock", 1, 0, **BOULDER),))
    world = atlas(hall, levers=[Lever((aside("a/rock"),), (PUSH,), "a/rock", Position("a", 3, 0))])
    assert rig(world).do(GoTo(area="a", cell=(2, 1))).cause is Cause.NO_ROUTE
    rig(world, facts=[PUSH]).succeed(GoTo(area="a", cell=(2, 1)))


def test_falling_water_is_climbed_with_the_ability_and_not_by_a_step():
    falls = Link(
        (0, 2), Position("a", 0, 0), LinkKind.SLIDE, UP, (can(Ability.CLIMB),), ability=Ability.CLIMB
    )
    world, top = atlas(area("a", "~ # ~ .", links=(falls,))), GoTo(area="a", cell=(0, 0))
    assert rig(world, ("a", 0, 3), [can(Ability.SWIM)]).do(top).cause is Cause.NO_ROUTE
    run = rig(world, ("a", 0, 3), [can(Ability.SWIM), can(Ability.CLIMB)])
    run.succeed(top)
    assert run.game.used == [Ability.SWIM, Ability.CLIMB]


def test_a_lock_on_a_warp_is_opened_first():
    lock = thing("a/lock", 2, 0, kind=ThingKind.DEVICE, solid=False)
    door = Door(((2, 0),), ("open",), Operation(lock.id, ("open",)))
    hall = area("a", "..#", links=(Link((2, 0), Position("b", 0, 0)),), doors=(door,), things=(lock,))
    run = rig(atlas(hall, area("b", "..")))
    run.succeed(GoTo(area="b"))
    assert hall.tiles[0, 2] == Tile.WALL and "open" in run.now.facts


def test_a_binding_offer_is_declined_unless_the_subgoal_accepts_it():
    run = rig(atlas(area("a", "..", things=(thing("a/clerk", 1, 0),))))
    run.game.words["a/clerk"] = ["Sign here.", Question("Well?", ("YES", "NO"), binding=True)]
    run.succeed(TalkTo(thing="a/clerk"))
    run.succeed(TalkTo(thing="a/clerk", answers=("YES",)))
    assert run.game.answers == ["NO", "YES"]


def test_a_question_that_keeps_coming_back_gets_each_of_its_answers():
    run = rig(atlas(area("a", "..", things=(thing("a/sage", 1, 0),))))
    run.game.words["a/sage"] = ["A riddle.", *[Question("Which?", ("one", "two", "three"))] * 4]
    run.succeed(TalkTo(thing="a/sage"))
    assert run.game.answers == ["one", "one", "three", "two"]

"""What is said to be in the way of a place that cannot be reached."""

import pytest
from drawn_world import area, atlas, thing
from tallgrass.bridge.facts import Ability, can, gone
from tallgrass.bridge.geography import Door, Operation, Position, ThingKind
from tallgrass.bridge.layers import Obstacle, ObstacleKind
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.bridge.story import Gate
from tallgrass.bridge.subgoals import GoTo
from tallgrass.executor.pathfinding.router import Router

MIDDLE = Position("a", 2, 0)


def obstacles(router, *facts):
    now = Snapshot(Mode.FREE, Position("a", 0, 0), facts=frozenset(facts))
    return router.survey(now).obstacles(GoTo(area="a", cell=(4, 0)))


@pytest.mark.parametrize("drawing", [".....", "..#.."])
def test_an_open_way_and_a_wall_have_no_obstacle(drawing):
    assert obstacles(Router(atlas(area("a", drawing)))) == []


@pytest.mark.parametrize(("drawing", "ability"), [("..T..", Ability.CUT), ("..~~.", Ability.SWIM)])
def test_terrain_names_its_ability(drawing, ability):
    router = Router(atlas(area("a", drawing)))
    assert obstacles(router) == [Obstacle(ObstacleKind.TERRAIN, MIDDLE, ability=ability)]
    assert obstacles(router, can(ability)) == []


def test_a_sleeper_is_named_until_it_is_gone():
    router = Router(atlas(area("a", ".....", things=(thing("a/sleeper", 2, 0),))))
    assert obstacles(router) == [Obstacle(ObstacleKind.THING, MIDDLE, thing="a/sleeper")]
    assert obstacles(router, gone("a/sleeper")) == []


def test_a_lock_is_named_and_its_key_is_not():
    door = Door(((2, 0),), ("open",), Operation("a/lock", ("open",), needs=("has:Key",)))
    lock = thing("a/lock", 2, 0, ThingKind.DEVICE, solid=False)
    router = Router(atlas(area("a", ".....", things=(lock,), doors=(door,))))
    assert obstacles(router) == [Obstacle(ObstacleKind.LOCK, MIDDLE, thing="a/lock")]


def test_a_gate_is_described_only_if_it_was_known_beforehand():
    world, gate = (
        atlas(area("a", ".....")),
        Gate(about="A guard.", area="a", cells=((2, 0),), needs=("pass",)),
    )
    assert obstacles(Router(world, [gate])) == [Obstacle(ObstacleKind.GATE, MIDDLE, about="A guard.")]
    router = Router(world)
    router.learn_refusal(MIDDLE, frozenset())
    assert obstacles(router) == [Obstacle(ObstacleKind.REFUSAL, MIDDLE)]


def test_each_way_gives_its_first_obstacle_and_the_most_direct_comes_first():
    found = obstacles(Router(atlas(area("a", "..T.. .###. .~.T."))))
    assert [(one.ability, one.position.cell) for one in found] == [
        (Ability.CUT, (2, 0)),
        (Ability.SWIM, (1, 2)),
    ]

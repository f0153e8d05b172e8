"""Routes past trainers, on worlds drawn in text."""

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from support.rig import Rig
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.facts import beaten
from tallgrass.bridge.geography import Sight, Specimen, ThingKind
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.subgoals import GoTo, TalkTo

FIELD = "..#.. ..... ..... ....."  # the trainer stands in the top row, and looks down
SEEN = {(2, 1), (2, 2)}
ACROSS = GoTo(area="a", cell=(4, 1))


def walked(subgoal=ACROSS, drawing=FIELD, avoid=True, facts=(), **options):
    sight = Sight(2, (Direction.DOWN,))
    trainer = thing("a/trainer", 2, 0, ThingKind.TRAINER, party=(Specimen("A", 5),), sight=sight)
    game, cells = DrawnGame(atlas(area("a", drawing, things=(trainer,))), ("a", 0, 1), facts), set()
    game.words, game.each_frame = {trainer.id: ["Hello."]}, lambda: cells.add(game.position.cell)
    rig = Rig(game, game, **options)
    rig.tree.set_orders(Orders(avoid_trainers=avoid))
    rig.succeed(subgoal)
    return cells


@pytest.mark.parametrize("walker", ["learned", "astar"])
def test_the_walker_keeps_out_of_a_trainers_sight(walker):
    assert not walked(walker=walker) & SEEN


@pytest.mark.parametrize("why", [{"avoid": False}, {"facts": [beaten("a/trainer")]}])
def test_there_is_no_detour_without_the_order_or_for_a_beaten_trainer(why):
    assert (2, 1) in walked(**why)


def test_a_trainer_who_watches_the_only_way_does_not_shut_it():
    assert (2, 1) in walked(drawing="..#.. .....")


def test_a_detour_that_takes_longer_than_the_battle_is_not_made():
    long_way = " ".join(["..#..", ".....", *[".###."] * 40, "....."])
    assert (2, 1) in walked(drawing=long_way)


def test_a_trainer_who_is_sought_is_walked_up_to():
    assert (2, 1) in walked(TalkTo(thing="a/trainer"), drawing="##... ..... ..... .....")

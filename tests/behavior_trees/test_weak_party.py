"""When the tree hands a subgoal back, and what it does about poison, on a road where each step costs HP."""

from dataclasses import replace

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from support.flat_rules import FlatRules, creature
from support.rig import Rig
from tallgrass.bridge.controls import wait
from tallgrass.bridge.creatures import Status
from tallgrass.bridge.geography import Specimen, ThingKind
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.subgoals import GoTo, Heal, TalkTo

WALK, CHALLENGE = GoTo(area="a", cell=(119, 0)), TalkTo(thing="a/boss")


class Road(DrawnGame):
    rulebook = FlatRules()

    def __init__(self, fighter, bag=()):
        boss = thing("a/boss", 120, 0, ThingKind.TRAINER, party=(Specimen("cub", 20),))
        things = boss, thing("a/nurse", 40, 1, ThingKind.HEALER)
        super().__init__(atlas(area("a", "." * 121 + " " + "." * 121, things=things)), ("a", 0, 0))
        self.fighter, self.bag = fighter, dict.fromkeys(bag, 1)

    def step(self, direction):
        yield from super().step(direction)
        self.fighter = replace(self.fighter, hp=max(0, self.fighter.hp - 1))

    def interact(self, direction):
        yield from super().interact(direction)
        self.fighter = creature("HIT")

    def use_item(self, item, member=None, move=None):
        yield wait(2)
        del self.bag[item]
        self.fighter = replace(self.fighter, hp=100)
        return True

    def snapshot(self):
        return replace(super().snapshot(), party=(self.fighter,), bag=dict(self.bag))


def play(game, subgoal, orders=Orders()):  # noqa: B008
    rig = Rig(game, game, walker="astar")
    rig.tree.set_orders(orders)
    return rig.do(subgoal).cause


@pytest.mark.parametrize(
    ("subgoal", "hp", "press_on", "mark"),
    [(WALK, 100, False, 50), (WALK, 35, False, 30), (CHALLENGE, 100, False, 75), (WALK, 100, True, 12)],
)
def test_a_subgoal_is_handed_back_just_below_its_mark(subgoal, hp, press_on, mark):
    game = Road(creature("HIT", hp=hp))
    assert play(game, subgoal, Orders(press_on=press_on)) is Cause.WORN_OUT
    assert mark - 8 <= game.fighter.hp < mark


@pytest.mark.parametrize(("orders", "cause"), [(Orders(), Cause.DONE), (Orders(spend=()), Cause.LOST_BATTLE)])
def test_poison_is_treated_on_the_way_to_a_healer_unless_orders_forbid_it(orders, cause):
    game = Road(creature("HIT", hp=20, status=Status.POISONED), bag=["POTION"])
    assert play(game, Heal(), orders) is cause

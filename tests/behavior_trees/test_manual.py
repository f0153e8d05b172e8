"""Menus that are left open, `choose` and `press`, on the bundled game."""

from contextlib import closing
from functools import cache

import pytest
from support.rig import Rig
from tallgrass.bridge.geography import ThingKind
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import Buy, Choose, Discard, GoTo, PressButtons, Sell, Store, TalkTo
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.meadow import MeadowGame, build_cartridge

image = cache(build_cartridge)


@pytest.fixture
def fresh():
    with closing(Emulator(image(0))) as emulator:
        game = MeadowGame(image(0), emulator, 0)
        rig = Rig(game, emulator, game.story.backbone.gates, walker="astar")
        rig.settle()
        yield rig


@pytest.fixture
def rig(fresh):
    fresh.succeed(fresh.game.story.route[0].subgoal)
    fresh.tree.set_orders(Orders(leave_open="menus"))
    return fresh


def first(rig, kind):
    reach = rig.router.survey(rig.now)
    things = rig.game.atlas.things.values()
    return next(thing for thing in things if thing.kind is kind and reach.to_thing(thing.id) is not None)


def choose(rig, *names):
    for name in names:
        rig.succeed(Choose(entry=rig.now.entries.index(name)))


def test_a_shop_is_left_open_and_chosen_from(rig):
    clerk = first(rig, ThingKind.SHOP)
    assert rig.succeed(TalkTo(thing=clerk.id)).conversations[-1].thing == clerk.id
    assert rig.now.menu == ("BUY", "SELL", "LEAVE")
    choose(rig, "BUY")
    assert rig.now.menu == clerk.stock
    item, before = clerk.stock[1], rig.now.bag.get(clerk.stock[1], 0)
    choose(rig, item)
    rig.succeed(PressButtons(buttons=("up", "down", "a")))
    assert rig.now.bag[item] == before + 2
    assert rig.tree.presses["press"] == 3 and rig.tree.presses["choose"] == 3


def test_a_refused_subgoal_keeps_the_menu_and_any_other_closes_it(rig):
    clerk = first(rig, ThingKind.SHOP)
    rig.succeed(TalkTo(thing=clerk.id))
    assert rig.do(Choose(entry=7)).cause is Cause.INVALID and rig.now.mode is Mode.SHOP
    rig.succeed(TalkTo(thing=clerk.id))
    assert rig.now.mode is Mode.SHOP
    rig.succeed(Buy(item=clerk.stock[0], count=3))
    assert rig.now.mode is Mode.FREE
    assert rig.do(Choose(entry=0)).detail == "No menu is open."


def test_a_question_that_was_left_open_is_declined_by_walking_away(fresh):
    fresh.tree.set_orders(Orders(leave_open="questions"))
    basket = fresh.game.story.route[0].subgoal.thing
    fresh.succeed(TalkTo(thing=basket))
    assert fresh.now.entries == ("YES", "NO")
    fresh.succeed(GoTo(area=fresh.now.position.area))
    assert not fresh.now.party and fresh.now.mode is Mode.FREE
    fresh.succeed(TalkTo(thing=basket))
    choose(fresh, "YES")
    assert fresh.now.party


def test_a_talk_with_an_aim_is_not_done_at_its_question(fresh):
    fresh.tree.set_orders(Orders(leave_open="questions"))
    fresh.succeed(fresh.game.story.route[0].subgoal)
    assert fresh.now.party


def test_part_of_a_stack_is_sold_but_neither_tossed_nor_stored(rig):
    item = first(rig, ThingKind.SHOP).stock[0]
    rig.succeed(Buy(item=item, count=4))
    rig.succeed(Sell(item=item, keep=2))
    assert rig.do(Discard(item=item, keep=1)).cause is Cause.NO_EFFECT
    assert rig.do(Store(item=item)).cause is Cause.NO_EFFECT
    assert rig.now.bag[item] == 2 and not rig.now.stored_items

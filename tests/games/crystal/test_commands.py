"""What commands can ask for beyond the route: the PC's items, open menus, and items on things and moves."""

from dataclasses import replace

import pytest
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import (
    Buy,
    Choose,
    Discard,
    Fetch,
    GoTo,
    PressButtons,
    Sell,
    Store,
    TalkTo,
    Use,
)


@pytest.fixture
def hero(rig):
    rig.hero()
    rig.tree.set_orders(Orders(leave_open="menus"))
    return rig


def choose(rig, *names):
    for name in names:
        assert name in rig.now.entries
        rig.succeed(Choose(entry=rig.now.entries.index(name)))


def press(rig, buttons):
    return rig.succeed(PressButtons(buttons=tuple(buttons.split())))


def test_items_of_every_pocket_are_stored_fetched_tossed_and_sold_by_count(hero):
    bag = {"NUGGET": 15, "GREAT BALL": 5, "CARD KEY": 1, "TM02": 2}
    hero.hero(bag)
    hero.warp("cherrygrove-center", 4, 6)
    for item, count in bag.items():
        hero.succeed(Store(item=item, keep=count // 2))
    assert hero.now.stored_items == {"NUGGET": 8, "GREAT BALL": 3, "CARD KEY": 1, "TM02": 1}
    for item, count in (("TM02", 2), ("CARD KEY", 1), ("GREAT BALL", 4), ("NUGGET", 15)):
        hero.succeed(Fetch(item=item, count=count))
    hero.succeed(Discard(item="GREAT BALL", keep=1))
    hero.succeed(Sell(item="NUGGET", keep=3))
    assert hero.now.bag == bag | {"NUGGET": 3, "GREAT BALL": 1}
    assert hero.now.stored_items == {"GREAT BALL": 1}


def test_a_vending_machine_a_lift_and_a_clerk_are_left_open(hero):
    hero.warp("goldenrod-store-6f", 11, 2)  # from further off, a girl may wander into the way
    press(hero, "up a")
    assert hero.now.menu == ("FRESH WATER", "SODA POP", "LEMONADE", "CANCEL")
    hero.succeed(Buy(item="SODA POP", count=3))
    hero.succeed(TalkTo(thing="goldenrod-store-6f/sign-6"))
    choose(hero, "LEMONADE")
    hero.succeed(TalkTo(thing="goldenrod-store-lift/panel"))
    choose(hero, "2F")
    clerk = hero.game.atlas.things["goldenrod-store-2f/clerk-1"]
    hero.succeed(TalkTo(thing=clerk.id))
    assert hero.now.menu == ("BUY", "SELL", "QUIT")
    choose(hero, "BUY")
    assert hero.now.menu == (*clerk.stock, "CANCEL")
    choose(hero, clerk.stock[-1], "×2", "YES")
    hero.succeed(GoTo(area="goldenrod-store-1f"))
    assert hero.now.bag == {"SODA POP": 3, "LEMONADE": 1, clerk.stock[-1]: 2}


def test_the_pc_s_menus_are_listed(hero):
    hero.warp("cherrygrove-center", 4, 6)
    hero.succeed(TalkTo(thing="cherrygrove-center/pc"))
    hero.succeed(Choose(entry=0))
    hero.succeed(Choose(entry=1))
    assert hero.now.menu == ("MEWTWO", "MEW", "MEW", "CANCEL")
    choose(hero, "MEW", "DEPOSIT", "CANCEL")
    hero.succeed(Choose(entry=0))
    assert hero.now.menu == ("MEW", "CANCEL")
    choose(hero, "CANCEL", "CHANGE BOX")
    press(hero, "down down down down")
    assert hero.now.menu == ("BOX2", "BOX3", "BOX4", "BOX5")
    choose(hero, "BOX3", "SWITCH", "YES")
    hero.succeed(GoTo(area="cherrygrove-city"))


def test_a_menu_in_two_columns(hero):
    hero.warp("violet-school", 3, 1)
    hero.succeed(TalkTo(thing="violet-school/sign-3"))
    assert hero.now.menu == ("PSN", "PAR", "SLP", "BRN", "FRZ", "QUIT")
    choose(hero, "BRN", "QUIT")
    assert hero.now.mode is Mode.FREE


def test_no_page_of_the_start_menu_traps_the_player(hero):
    press(hero, "start")
    entries = hero.now.menu
    assert {"POKéMON", "PACK", "POKéGEAR", "EXIT"} <= set(entries)
    for entry in entries:
        choose(hero, entry)
        hero.succeed(GoTo(area=hero.now.position.area))
        press(hero, "start")


def test_the_named_move_is_forgotten_or_restored(hero):
    mew = hero.member("MEW", 30, "POUND", "CUT", "PSYCHIC", "GROWL")
    hero.equip([replace(mew, moves=tuple(one._replace(pp=1) for one in mew.moves))], {"TM02": 1, "ETHER": 2})
    hero.succeed(Use(item="ETHER", member=0, move="GROWL"))
    press(hero, "start")
    choose(hero, "PACK", "ETHER", "USE", "MEW")
    assert hero.now.menu == ("POUND", "CUT", "PSYCHIC", "GROWL")
    choose(hero, "CUT")
    hero.succeed(Use(item="TM02", member=0, move="PSYCHIC"))
    moves = {move.name: move.pp for move in hero.now.party[0].moves}
    assert moves == {"POUND": 1, "CUT": 11, "HEADBUTT": 15, "GROWL": 11}


@pytest.mark.parametrize("walks_up", [True, False])
@pytest.mark.parametrize(
    ("item", "thing", "start"),
    [
        ("SQUIRTBOTTLE", "route-36/odd-tree", (35, 11)),
        ("BASEMENT KEY", "goldenrod-tunnel/door", (18, 8)),
        ("CARD KEY", "radio-tower-3f/card-slot", (14, 4)),
    ],
)
def test_items_are_used_on_things_whichever_way_the_player_faces(hero, item, thing, start, walks_up):
    hero.hero({item: 1})
    area, (x, y) = thing.partition("/")[0], start
    hero.calm(area)
    hero.facts("!opened-tower-shutter")
    hero.warp(area, x, y if walks_up else y - 1)  # a warp leaves the player facing down
    assert hero.succeed(Use(item=item, thing=thing)).gained

"""What commands can ask for beyond the route: the PC's items, open menus, and items on things and moves."""

import pytest
from tallgrass.bridge.facts import gone
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import Choose, Discard, Fetch, GoTo, PressButtons, Sell, Store, TalkTo, Use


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


def test_items_are_stored_fetched_tossed_and_sold_by_count(hero):
    hero.bag({"NUGGET": 9, "SILPH SCOPE": 1})
    hero.warp("viridian-center", outside="viridian-city")
    assert hero.now.stored_items == {"POTION": 1}
    hero.succeed(Store(item="NUGGET", keep=2))
    hero.succeed(Store(item="SILPH SCOPE"))
    assert hero.now.stored_items == {"POTION": 1, "NUGGET": 7, "SILPH SCOPE": 1}
    for item, count in (("SILPH SCOPE", 1), ("NUGGET", 6), ("POTION", 1)):
        hero.succeed(Fetch(item=item, count=count))
    hero.succeed(Discard(item="NUGGET", keep=4))
    assert hero.now.bag["NUGGET"] == 4
    hero.succeed(Sell(item="NUGGET", keep=1))
    assert hero.now.bag == {"NUGGET": 1, "SILPH SCOPE": 1, "POTION": 1}
    assert hero.now.stored_items == {"NUGGET": 3}


def test_the_bedroom_s_pc_is_reached_by_hand(hero):
    hero.succeed(GoTo(area="home-2f", cell=(0, 4)))
    press(hero, "up up a")
    choose(hero, "WITHDRAW ITEM", "POTION", "×1")
    assert hero.now.bag["POTION"] == 1 and hero.now.menu == ("CANCEL",)
    hero.succeed(GoTo(area="home-1f"))


def test_a_vending_machine_a_lift_and_a_clerk_are_left_open(hero):
    hero.money(5000)
    hero.warp("celadon-mart-roof")
    hero.succeed(TalkTo(thing="celadon-mart-roof/machine-1"))
    assert hero.now.menu == ("FRESH WATER", "SODA POP", "LEMONADE", "CANCEL")
    choose(hero, "LEMONADE")
    hero.succeed(TalkTo(thing="celadon-mart-elevator/panel"))
    choose(hero, "2F")
    clerk = hero.game.atlas.things["celadon-mart-2f/clerk-1"]
    for _ in range(2):  # the first talk's farewell is no answer to the second
        hero.succeed(TalkTo(thing=clerk.id))
        assert hero.now.menu == ("BUY", "SELL", "QUIT")
    choose(hero, "BUY")
    assert hero.now.menu == (*clerk.stock, "CANCEL")
    choose(hero, clerk.stock[-1], "×3")
    assert hero.now.question.price == 3 * hero.rules.items[clerk.stock[-1]].price
    choose(hero, "YES")
    hero.succeed(GoTo(area="celadon-mart-1f"))
    assert hero.now.bag == {"LEMONADE": 1, clerk.stock[-1]: 3}


def test_the_pc_s_menus_are_listed(hero):
    hero.warp("viridian-center", outside="viridian-city")
    hero.succeed(TalkTo(thing="viridian-center/pc"))
    hero.succeed(Choose(entry=0))
    hero.succeed(Choose(entry=1))
    assert hero.now.menu == ("MEWTWO", "MEWTWO", "CANCEL")
    hero.succeed(Choose(entry=1))
    choose(hero, "DEPOSIT", "CHANGE BOX", "YES")
    assert len(hero.now.stored) == 1 and len(hero.now.menu) == 12 and hero.now.menu[-1] == "BOX12"


def test_no_page_of_the_start_menu_traps_the_player(hero):
    hero.bag({"TOWN MAP": 1})
    here = GoTo(area=hero.now.position.area)
    for entry in range(7):
        press(hero, "start")
        assert len(hero.now.menu) == 7 and hero.now.menu[-1] == "EXIT"
        hero.succeed(Choose(entry=entry))
        hero.succeed(here)
    press(hero, "start")
    choose(hero, "ITEM", "TOWN MAP", "USE")
    assert hero.now.mode is Mode.MENU
    hero.succeed(here)


def test_the_named_move_is_forgotten_or_restored(hero):
    hero.party(hero.member("MEW", 30, "POUND", "CUT", "PSYCHIC", "GROWL", pp=1))
    hero.bag({"TM24": 1, "ETHER": 2})
    assert hero.do(Use(item="TM24", member=0, move="CUT")).cause is Cause.INVALID
    hero.succeed(Use(item="TM24", member=0, move="PSYCHIC"))
    hero.succeed(Use(item="ETHER", member=0, move="GROWL"))
    press(hero, "start")
    choose(hero, "ITEM", "ETHER", "USE", "MEW")
    assert hero.now.menu == ("POUND", "CUT", "THUNDERBOLT", "GROWL")
    choose(hero, "CUT")
    assert [move.pp for move in hero.now.party[0].moves] == [1, 11, 15, 11]


def test_items_are_used_on_things(hero):
    hero.bag({"POKé FLUTE": 1, "CARD KEY": 1, "FRESH WATER": 1, "LEMONADE": 1})
    hero.calm("silph-co-2f", "route-12")
    hero.warp("celadon-mart-roof")
    hero.succeed(Use(item="LEMONADE", thing="celadon-mart-roof/little-girl"))
    assert "TM49" in hero.now.bag and "FRESH WATER" in hero.now.bag
    hero.warp("route-7-gate", outside="route-7")
    hero.succeed(Use(item="FRESH WATER", thing="route-7-gate/guard"))
    assert "FRESH WATER" not in hero.now.bag
    hero.warp("silph-co-2f")
    hero.succeed(Use(item="CARD KEY", thing="silph-co-2f/door-1"))
    hero.warp("route-12", 1)
    hero.succeed(Use(item="POKé FLUTE", thing="route-12/snorlax"))
    assert {gone("route-12/snorlax"), "unlocked:silph-co-2f/door-1"} <= hero.now.facts

"""Each of the real game's mechanisms, by the same search as any other."""

from itertools import pairwise

import pytest
from tallgrass.bridge.controls import Direction, wait
from tallgrass.bridge.facts import beaten, gone
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import Buy, Catch, Discard, GoTo, PickUp, Sell, TalkTo, Use
from tallgrass.games.red.addresses import RED as at


@pytest.fixture
def hero(rig):
    rig.hero()
    rig.calm(*rig.game.atlas.areas)
    rig.after_press = lambda: rig.memory.__setitem__(at.wRepelRemainingSteps, 255)
    return rig


def test_spinners_then_a_lift_that_needs_its_key(hero):
    hero.warp("rocket-hideout-b3f")
    hero.succeed(PickUp(thing="rocket-hideout-b3f/rare-candy"))
    assert hero.do(GoTo(area="rocket-hideout-b4f", cell=(25, 14))).cause is Cause.NO_ROUTE
    hero.bag({"LIFT KEY": 1})
    hero.succeed(GoTo(area="rocket-hideout-b4f", cell=(25, 14)))
    assert hero.tree.steps["puzzle"] > 0 and hero.logged("answer")[-1].choice == "B4F"


def test_card_doors_and_teleport_pads(hero):
    hero.bag({"CARD KEY": 1})
    hero.facts("beat-rival-in-silph", gone("silph-co-7f/rival"))
    hero.warp("silph-co-3f")
    outcome = hero.succeed(TalkTo(thing="silph-co-11f/lady"))
    assert "unlocked:silph-co-11f/door-1" in outcome.gained


def test_the_bin_switches(hero):
    hero.warp("vermilion-gym", outside="vermilion-city")
    assert "second-lock-open" in hero.succeed(GoTo(area="vermilion-gym", cell=(5, 2))).gained


def test_the_quiz_doors(rig):
    rig.hero()
    rig.warp("cinnabar-gym", outside="cinnabar-island")
    rig.succeed(GoTo(area="cinnabar-gym", cell=(3, 4)))
    assert "quiz-door-6-open" in rig.now.facts and not rig.logged("battle")


def test_the_mansion_s_switches_and_hole(hero):
    hero.warp("pokemon-mansion-1f", outside="cinnabar-island")
    hero.succeed(PickUp(thing="pokemon-mansion-b1f/secret-key"))
    hero.succeed(GoTo(area="cinnabar-island"))


def test_the_boulders_of_victory_road(hero):
    hero.warp("victory-road-1f", outside="route-23")
    hero.succeed(GoTo(area="indigo-plateau"))
    assert hero.tree.steps["puzzle"] > 30


def test_the_currents_are_stopped_with_boulders(hero):
    hero.warp("seafoam-islands-1f", outside="route-20")
    hero.succeed(GoTo(area="seafoam-islands-b4f", cell=(6, 2)))
    assert "seafoam-b3f-hole-2-filled" in hero.now.facts


def test_the_islands_are_crossed_from_east_to_west(hero):
    hero.warp("seafoam-islands-1f", outside="route-20")
    hero.succeed(GoTo(area="seafoam-islands-1f", cell=(26, 16)))


def test_the_cycling_road_is_climbed_and_the_player_can_stand_on_it(hero):
    hero.bag({"BICYCLE": 1})
    hero.warp("route-18", 2)
    hero.succeed(GoTo(area="route-17", cell=(5, 100)))
    for _ in range(20):
        hero.tick()
    assert hero.now.position.cell == (5, 100) and not hero.logged("walker_fallback")


def test_a_journey_outlasts_the_safari_s_step_limit(hero):
    hero.money(1200)
    hero.warp("safari-zone-gate", outside="fuchsia-city")
    hero.succeed(GoTo(area="safari-zone-center"))
    hero.write(at.wSafariSteps, [0, 10])
    hero.succeed(GoTo(area="safari-zone-east"))
    assert hero.now.money == 200
    hero.succeed(GoTo(area="fuchsia-city"))


def test_a_sleeper_is_woken_and_beaten(hero):
    hero.bag({"POKé FLUTE": 1})
    hero.warp("route-16", 2)
    hero.succeed(Use(item="POKé FLUTE", thing="route-16/snorlax", until=(gone("route-16/snorlax"),)))


def test_a_dark_cave_is_lit(hero):
    hero.warp("route-10")
    hero.succeed(GoTo(area="rock-tunnel-1f"))
    assert hero.now.in_darkness
    hero.succeed(GoTo(area="rock-tunnel-b1f"))
    assert not hero.now.in_darkness


def test_a_hidden_item_on_open_ground(hero):
    hero.warp("underground-path-north-south")
    hero.succeed(PickUp(thing="underground-path-north-south/hidden-full-restore"))
    assert hero.now.bag == {"FULL RESTORE": 1}


def test_vending_machines_and_shops(hero):
    hero.money(1000)
    hero.bag({"NUGGET": 2})
    hero.warp("celadon-mart-roof")
    hero.succeed(Buy(item="SODA POP", count=2))
    hero.succeed(Sell(item="NUGGET"))
    hero.succeed(Buy(item="X SPEED", count=12))
    assert (hero.now.bag, hero.now.money) == ({"SODA POP": 2, "X SPEED": 12}, 1000 - 600 + 10_000 - 4200)
    assert hero.do(Buy(item="CALCIUM")).cause is Cause.NO_EFFECT


def test_a_full_bag_refuses_an_item_until_room_is_made(hero):
    hero.bag({f"TM{number:02}": 3 for number in range(1, 20)} | {"TOWN MAP": 1})
    hero.warp("viridian-forest", 2, outside="route-2")
    ball = PickUp(thing="viridian-forest/poke-ball")
    assert hero.do(ball).cause is Cause.NO_EFFECT
    hero.succeed(Discard(item="TM17"))
    hero.succeed(ball)
    hero.succeed(Discard(item="TOWN MAP"))
    assert len(hero.now.bag) == 19


def test_a_catch_with_a_full_party_goes_to_the_box(rig):
    rig.party(*[rig.member("PIDGEOT", 50)] * 6)
    rig.bag({"ULTRA BALL": 30})
    rig.succeed(Catch(species=("RATTATA",)))
    assert [one.species for one in rig.now.stored] == ["RATTATA"]
    assert rig.logged("battle")[-1].result == "caught"


def test_the_formula_bounds_the_damage_that_the_game_deals(rig):
    rig.party(rig.member("MUK", 60, "BUBBLE"))
    blows, rules = [], rig.rules

    def watch():
        if battle := rig.now.battle:
            blows.append((battle, rules.damage(battle.mine, battle.foe, "BUBBLE")))

    rig.warp("fighting-dojo", outside="saffron-city")
    rig.after_press = watch
    rig.do(TalkTo(thing="fighting-dojo/blackbelt-2", until=(beaten("fighting-dojo/blackbelt-2"),)))
    dealt = [
        (first.foe.hp - second.foe.hp, damage)
        for (first, damage), (second, _) in pairwise(blows)
        if first.reserves == second.reserves and first.foe.hp > second.foe.hp
    ]
    assert len(dealt) >= 3
    for amount, damage in dealt:
        critical = damage.critical_high * 217 // 255 <= amount <= damage.critical_high
        assert damage.low <= amount <= damage.high or critical


def test_no_item_number_is_mistaken_for_a_routine(rig):
    """While a list is drawn, each item's number passes through the stack."""
    wanted = ["SUPER REPEL", "MAX REPEL", "DIRE HIT", "FRESH WATER", "REVIVE", "MAX REVIVE", "GUARD SPEC."]
    rig.bag(dict.fromkeys(["POTION", "ANTIDOTE", "REPEL", "NUGGET", "TM01", *wanted, "TM06"], 2))
    rig.warp("cinnabar-mart", outside="cinnabar-island")
    for item in ("TM06", *wanted[::-1]):
        assert len(rig.succeed(Sell(item=item)).conversations) == 1


@pytest.mark.parametrize("direction", Direction)
def test_a_step_mends_a_map_that_the_game_wrote_over(hero, direction):
    hero.warp("pallet-town")
    hero.succeed(GoTo(area="pallet-town", cell=(9, 8)))
    hero.machine.run(wait(10))
    hero.memory[at.wTileMap : at.wTileMap + 360] = [0xA0] * 360
    hero.machine.run(wait(10))
    for press in hero.game.step(direction):
        hero.machine.run(press)
    hero.machine.run(wait(30))
    assert hero.now.mode is Mode.MENU
    hero.succeed(GoTo(area="pallet-town", cell=(9, 3)))

"""What Crystal has and Red has not, on the real game."""

import io
import json

import pytest
from support.crystal_stage import START_DAY, STEP_COUNT
from tallgrass.bridge.controls import wait
from tallgrass.bridge.facts import gone
from tallgrass.bridge.geography import Specimen
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.snapshot import Fight, Mode
from tallgrass.bridge.subgoals import (
    Buy,
    Deposit,
    Discard,
    GoTo,
    Heal,
    Lead,
    PickUp,
    Sell,
    TalkTo,
    Use,
    Withdraw,
)
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.experiments.api import Settings, play
from tallgrass.games.crystal import addresses as at
from tallgrass.games.crystal import check_state
from tallgrass.games.crystal.ram.clock import time_of_day
from tallgrass.games.crystal.rom.wild import DAY, NIGHT
from tallgrass.games.crystal.rom.world import read_world
from tallgrass.games.pokemon.pc.boxes import EGG
from tallgrass.games.pokemon.screens import Screen

BIKE_SHOP_CALL = 6


def perform(rig, routine):
    for press in routine:
        rig.machine.run(press)


def test_the_clock_is_set_to_night_and_stays(rig):
    rig.machine.run(wait(7200))
    assert (time_of_day(rig.ram), rig.ram[at.wTimeOfDay]) == (NIGHT, NIGHT)
    by_day, by_night = (
        read_world(rig.world.rom.image, time).atlas.areas["route-30"] for time in (DAY, NIGHT)
    )
    assert {one.species for one in by_night.wild} - {one.species for one in by_day.wild} >= {"POLIWAG"}


def test_a_phone_call_interrupts_a_walk_which_then_goes_on(rig):
    rig.warp("cherrygrove-city", 25, 9)
    rig.write(at.wSpecialPhoneCallID, [BIKE_SHOP_CALL])
    outcome = rig.succeed(GoTo(area="cherrygrove-center"))
    assert any("BICYCLE" in said.text for said in outcome.conversations)


def test_an_egg_takes_a_place_is_no_member_and_hatches(rig):
    rig.equip(
        [rig.member("TOGEPI", 5, friendship=1), rig.member("ONIX", 9), rig.member("ABRA", 9, hp=1)],
        {"POTION": 1},
    )
    rig.write(at.wPartyCount + 1, [EGG])
    assert ([one.species for one in rig.now.party], rig.now.places_taken) == (["ONIX", "ABRA"], 3)
    rig.succeed(Use(item="POTION", member=1))
    rig.succeed(Lead(member=1))
    assert (rig.now.party[0].species, rig.now.party[0].hp) == ("ABRA", 21)
    rig.warp("cherrygrove-city", 25, 9)
    rig.write(STEP_COUNT, [0x7E])
    rig.succeed(GoTo(area="cherrygrove-center"))
    assert ([one.species for one in rig.now.party], rig.now.eggs) == (["TOGEPI", "ABRA", "ONIX"], 0)


def test_a_held_item_is_given_in_place_of_another_and_adds_a_tenth(rig):
    rig.equip([rig.member("TYPHLOSION", 50, "FLAMETHROWER", held="BERRY")], {"CHARCOAL": 1})
    foe = rig.rules.typical("SNORLAX", 50)
    before = rig.rules.damage(rig.now.party[0], foe, "FLAMETHROWER").high
    rig.succeed(Use(item="CHARCOAL", member=0))
    assert (rig.now.party[0].held, dict(rig.now.bag)) == ("CHARCOAL", {"BERRY": 1})
    assert rig.rules.damage(rig.now.party[0], foe, "FLAMETHROWER").high == pytest.approx(1.1 * before, abs=2)


def test_each_pocket_is_reached_to_buy_sell_throw_away_and_store(rig):
    filler = dict.fromkeys(("ANTIDOTE", "REPEL", "ETHER", "REVIVE", "IRON", "AWAKENING", "NUGGET"), 12)
    machines = {f"TM{number:02}": 1 for number in range(1, 9)}
    rig.equip(rig.now.party, filler | machines | {"GREAT BALL": 2, "OLD ROD": 1})
    rig.warp("violet-mart", 3, 6)
    for item in ("TM08", "GREAT BALL", "NUGGET"):
        rig.succeed(Sell(item=item))
    rig.succeed(Buy(item="POKé BALL", count=23))
    rig.succeed(Discard(item="AWAKENING"))
    rig.succeed(Discard(item="OLD ROD"))
    assert rig.now.bag["POKé BALL"] == 23 and len(rig.now.bag) == 13


def test_a_creature_is_stored_and_taken_out(rig):
    rig.equip([rig.member(species, 10) for species in ("ONIX", "ABRA", "EEVEE")])
    rig.warp("violet-center", 4, 6)
    rig.succeed(Deposit(member=2))
    rig.succeed(Deposit(member=1))
    assert [one.species for one in rig.now.stored] == ["EEVEE", "ABRA"]
    rig.succeed(Withdraw(index=1))
    rig.succeed(Heal())
    assert [one.species for one in rig.now.party] == ["ONIX", "ABRA"]


@pytest.mark.parametrize(
    ("mine", "move", "foe"),
    [
        ("UMBREON", "BITE", "SLOWBRO"),  # a new type, and a special one
        ("SKARMORY", "STEEL WING", "CLOYSTER"),
        ("ALAKAZAM", "PSYCHIC", "BLISSEY"),  # each has one high special stat and one lower
        ("BLISSEY", "PSYCHIC", "SHUCKLE"),
    ],
)
def test_the_game_deals_the_damage_that_the_rulebook_gives(rig, mine, move, foe):
    rig.equip([rig.member(mine, 50, move)])
    perform(rig, rig.hand.start_battle(Specimen(foe, 45)))
    blows = 0
    while blows < 2 and rig.game.in_battle():
        if rig.now.mode is not Mode.COMMAND:
            perform(rig, rig.game.advance())
            continue
        battle, least = rig.now.battle, []
        rig.write(at.wEnemyMon + 14, [7])  # asleep, so that nothing else changes its HP
        perform(rig, rig.game.act(Fight(0)))
        while rig.now.mode in (Mode.BUSY, Mode.TEXT) and rig.game.in_battle():
            perform(rig, rig.game.advance())
            least.append(int.from_bytes(rig.ram.read(at.wEnemyMon + 16, 2)))
        expected = rig.rules.damage(battle.mine, battle.foe, move)
        if (dealt := battle.foe.hp - min(least)) and min(least):
            assert expected.low <= dealt <= expected.high or 0.84 < dealt / expected.critical_high <= 1
            blows += 1
    assert blows


def test_a_trap_that_cannot_be_fled_is_fought(rig):
    rig.hero()
    rig.warp("hideout-b1f", 2, 6)
    rig.calm("hideout-b1f")
    rig.succeed(GoTo(area="hideout-b1f", cell=(2, 7)))
    (battle,) = rig.logged("battle")
    assert battle.result == "won" and "flee" not in battle.actions


def test_falls_are_climbed_and_ridden_down(rig):
    rig.hero()
    rig.warp("tohjo-falls", 12, 14)
    rig.succeed(GoTo(area="tohjo-falls", cell=(24, 14)))
    assert rig.tree.steps["fallback"] == 0


def test_a_whirlpool_is_calmed_and_the_shrine_s_test_is_passed_by_trying_its_answers(rig):
    rig.hero()
    rig.write(at.wJohtoBadges, [0x7F])
    rig.calm("dragons-den-b1f")
    rig.warp("dragons-den-b1f", 9, 9)
    rig.succeed(GoTo(area="dragon-shrine", until=("rising-badge",)))
    assert len({event.choice for event in rig.logged("answer")}) > 6


def test_a_rock_is_smashed_to_reach_an_item(rig):
    rig.hero()
    rig.facts("tower-floor-broke")
    rig.warp("burned-tower-1f", 15, 10)
    rig.succeed(PickUp(thing="burned-tower-1f/hp-up"))
    assert gone("burned-tower-1f/rock") in rig.now.facts


def test_boulders_that_are_only_in_the_way_are_pushed_aside(rig):
    rig.hero()
    rig.calm("cianwood-gym")
    rig.warp("cianwood-gym", 4, 16)
    rig.succeed(GoTo(area="cianwood-gym", cell=(4, 2)))
    assert rig.tree.steps["puzzle"] == 3


def test_the_lift_is_ridden(rig):
    rig.warp("goldenrod-store-1f", 3, 2)
    rig.succeed(GoTo(area="goldenrod-store-b1f"))
    assert [event.choice for event in rig.logged("answer")] == ["B1F"]


@pytest.mark.parametrize(("thing", "cell"), [("home-2f/sign-2", (3, 3)), ("ruins-chamber-2/sign-3", (3, 5))])
def test_the_radio_and_the_picture_puzzle_are_left_again(rig, thing, cell):
    rig.warp(thing.split("/")[0], *cell)
    screens = set()
    rig.after_press = lambda: screens.add(rig.game._pad.screen())
    rig.do(TalkTo(thing=thing))
    assert Screen.SPECIAL in screens and rig.now.mode is Mode.FREE


@pytest.mark.parametrize("kind", ["state", "battery save", "battery save from a clock that ran"])
def test_the_story_is_picked_up_from_a_save_of_the_other_version(tmp_path, rig, crystal_11_image, kind):
    rig.hero()
    rig.write(at.wJohtoBadges, [0])
    rig.facts("got-mystery-egg", "gave-mystery-egg", "got-hm05")
    rig.write(START_DAY, [3])
    rig.warp("violet-city", 18, 19)
    if kind == "state":
        saved = rig.machine.save_state()
    else:
        menus, pad = rig.game._menus, rig.game._pad
        for routine in (menus.open(4), pad.choose(Screen.YES_NO, 0), pad.settle()):
            perform(rig, routine)
        battery = io.BytesIO()
        rig.machine._pyboy.stop(ram_file=battery, rtc_file=io.BytesIO())
        saved = battery.getvalue()
    if kind.endswith("ran"):  # it was saved three days after it began, so the game finds its clock gone back
        saved, bank = bytearray(saved), 0x2000 - 0xA000
        saved[bank + at.sPlayerData + START_DAY - at.wPlayerData] = 0
        total = sum(saved[bank + at.sGameData : bank + at.sGameDataEnd]) & 0xFFFF
        saved[bank + at.sChecksum : bank + at.sChecksum + 2] = total.to_bytes(2, "little")
    (tmp_path / "saved").write_bytes(saved)
    (tmp_path / "game.gbc").write_bytes(crystal_11_image)
    settings = Settings(
        cartridge=tmp_path / "game.gbc", planner="walkthrough", state=tmp_path / "saved", until="badge-1"
    )
    assert play(settings, tmp_path / "run").outcome == "reached"
    events = map(json.loads, (tmp_path / "run/events.jsonl").read_text().splitlines())
    things = [event["subgoal"].get("thing") for event in events if event["event"] == "subgoal"]
    assert [thing for thing in things if thing] == ["violet-gym/falkner"]


def test_a_state_of_another_game_is_refused(crystal_image, red_image):
    red = Emulator(red_image)
    red.run(wait(600))
    with pytest.raises(BadInput, match="another game"):
        check_state(crystal_image, red)


def test_an_item_that_has_no_use_on_the_map_is_not_given_away_instead(rig):
    rig.equip(rig.now.party, {"X ATTACK": 1})
    assert not rig.do(Use(item="X ATTACK", member=0)).succeeded
    assert dict(rig.now.bag) == {"X ATTACK": 1}

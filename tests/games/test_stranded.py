"""What strands a save, and how the tree gets out of it, on the real games."""

from dataclasses import replace

import pytest
from support.run_checks import events_of, story_of
from tallgrass.bridge.geography import Tile
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.subgoals import Catch, Deposit, Fetch, GoTo, Heal, TalkTo, Withdraw
from tallgrass.experiments.api import Settings, play, replay, resume
from tallgrass.games.crystal.rom.wild import DAY, NIGHT
from tallgrass.games.crystal.rom.world import read_world as read_crystal
from tallgrass.games.red.addresses import RED
from tallgrass.games.red.rom.world import read_world as read_red

pytestmark = pytest.mark.cartridge
NETS = {"MASTER BALL": 5}


@pytest.fixture(params=["red", "crystal"])
def at_pc(request):
    """In the first town's healer's house."""
    rig = request.getfixturevalue(request.param)
    if request.param == "red":
        rig.warp("viridian-center", outside="viridian-city")
    else:
        rig.facts("gave-mystery-egg")
        rig.warp("violet-center", 3, 7)
    return rig


def six(rig):
    return [rig.creature("MEWTWO", 100, "PSYCHIC"), *[rig.creature("DITTO", 5)] * 5]


def species(creatures):
    return [one.species for one in creatures]


def table(atlas, area, rod):
    found = next(one for one in atlas.areas[area].water if one.rod == rod)
    return round(found.rate, 2), {
        one.species: round(found.share([one.species]), 2) for one in found.encounters
    }


def test_red_s_water_and_rods(red_image):
    atlas = read_red(red_image).atlas
    assert table(atlas, "route-19", None) == (0.02, {"TENTACOOL": 1})
    assert table(atlas, "pallet-town", "OLD ROD") == (1, {"MAGIKARP": 1})
    assert table(atlas, "pallet-town", "GOOD ROD") == (0.33, {"GOLDEEN": 0.5, "POLIWAG": 0.5})
    assert table(atlas, "vermilion-city", "SUPER ROD") == (0.33, {"KRABBY": 0.5, "SHELLDER": 0.5})
    assert atlas.areas["route-1"].water == () and len(atlas.gifts) == 9


def test_crystal_s_rods_go_by_the_time_of_day(crystal_image):
    day, night = (read_crystal(crystal_image, time).atlas for time in (DAY, NIGHT))
    assert table(day, "new-bark-town", None) == (0.06, {"TENTACOOL": 0.9, "TENTACRUEL": 0.1})
    assert table(day, "olivine-city", "GOOD ROD") == (0.5, {"MAGIKARP": 0.35, "KRABBY": 0.55, "CORSOLA": 0.1})
    assert table(night, "olivine-city", "GOOD ROD")[1].keys() == {"MAGIKARP", "KRABBY", "STARYU"}
    assert day.gifts.keys() <= day.things.keys()


def test_a_deposit_changes_a_full_box_and_any_box_gives_back(at_pc):
    rig = at_pc
    rig.fill_box("ABRA")
    rig.carry([rig.creature(name, 5) for name in ("MEW", "DITTO", "EEVEE")])
    rig.succeed(Deposit(member=1))
    assert species(rig.now.stored) == ["ABRA"] * 20 + ["DITTO"]
    rig.succeed(Withdraw(index=19))
    rig.succeed(Withdraw(index=19))
    assert species(rig.now.party) == ["MEW", "EEVEE", "ABRA", "DITTO"]
    assert species(rig.now.stored) == ["ABRA"] * 19


def test_a_catch_changes_a_full_box_first(at_pc):
    rig = at_pc
    rig.fill_box("DITTO")
    rig.carry(six(rig), NETS)
    assert rig.now.box_full
    rig.succeed(Catch(species=("PIDGEY", "RATTATA", "BELLSPROUT")))
    assert len(rig.now.stored) == 21 and not rig.now.box_full


def test_a_full_box_is_changed_on_a_visit_to_the_healer(at_pc):
    rig = at_pc
    rig.fill_box("DITTO")
    first, *others = six(rig)
    rig.carry([replace(first, hp=1), *others])
    rig.succeed(Heal())
    assert len(rig.now.stored) == 20 and not rig.now.box_full


def test_a_gift_is_not_lost_to_a_full_box(red):
    red.fill_box("DITTO")
    red.carry(six(red))
    red.money(500)
    red.warp("mt-moon-center", outside="route-4")
    red.succeed(TalkTo(thing="mt-moon-center/man", answers=("YES",)))
    assert species(red.now.stored)[20:] == ["MAGIKARP"]


def test_a_fetch_makes_room_in_a_full_bag(at_pc):
    rig = at_pc
    rig.carry(six(rig), bag := {"POTION": 1} | rig.junk(19))
    rig.fill_pc({"ETHER": 1})
    rig.succeed(Fetch(item="ETHER"))
    (left,) = rig.now.stored_items
    assert left != "POTION" and rig.now.bag.keys() == bag.keys() - {left} | {"ETHER"}


def test_red_gets_a_rod_with_a_full_bag_and_fishes(red):
    red.carry(six(red)[:1], NETS | red.junk(19))
    red.warp("vermilion-center", outside="vermilion-city")
    red.succeed(Catch(species=("MAGIKARP",), area="vermilion-city"))
    assert "OLD ROD" in red.now.bag and species(red.now.party)[1:] == ["MAGIKARP"]


def test_crystal_gets_a_rod_and_fishes(crystal):
    crystal.carry(six(crystal)[:1], NETS)
    crystal.warp("olivine-city", 13, 16)
    crystal.succeed(Catch(species=("KRABBY",)))
    assert "GOOD ROD" in crystal.now.bag and species(crystal.now.party)[1:] == ["KRABBY"]


def test_a_rod_is_fetched_from_storage(at_pc):
    rig = at_pc
    rig.carry(six(rig)[:1], NETS)
    rig.fill_pc({"GOOD ROD": 1})
    rig.succeed(Catch(species=("POLIWAG",), area=rig.now.position.area.replace("center", "city")))
    assert "GOOD ROD" in rig.now.bag and not rig.now.stored_items


@pytest.mark.parametrize("game", ["red", "crystal"])
def test_a_catch_on_water(request, game):
    rig = request.getfixturevalue(game)
    rig.carry([rig.creature("MEW", 100, "PSYCHIC", "SURF")], NETS)
    if game == "red":
        rig.calm("route-21")
        rig.warp("pallet-town")
    else:
        rig.warp("new-bark-town", 15, 8)
    rig.succeed(Catch(species=("TENTACOOL",), budget=10_000))
    here = rig.now.position
    assert rig.game.atlas.areas[here.area].tiles[here.y, here.x] == Tile.WATER


def test_a_creature_that_stands_in_the_world_is_caught(red):
    red.carry(six(red)[:1], NETS)
    red.write(RED.wRepelRemainingSteps, [255])
    red.warp("power-plant", 2, outside="route-10")
    red.succeed(Catch(species=("ZAPDOS",), thing="power-plant/zapdos"))


def in_the_safari(red, money):
    red.carry(six(red)[:1])
    red.money(money)
    red.warp("safari-zone-gate", outside="fuchsia-city")
    red.succeed(GoTo(area="safari-zone-center"))


@pytest.mark.parametrize(("address", "left"), [(RED.wSafariSteps, [0, 2]), (RED.wNumSafariBalls, [1])])
def test_the_safari_is_entered_again_when_its_steps_or_balls_run_out(red, address, left):
    in_the_safari(red, 2000)
    red.write(address, left)
    red.succeed(Catch(species=("EXEGGCUTE", "RHYHORN")))
    assert red.now.money == 1000 and not red.now.bag
    red.succeed(GoTo(area="fuchsia-city"))


def test_a_safari_hunt_ends_with_the_money(red):
    in_the_safari(red, 900)
    red.write(RED.wSafariSteps, [0, 2])
    outcome = red.do(Catch(species=("CHANSEY",), area="safari-zone-center"))
    assert (outcome.cause, outcome.detail) == (Cause.NO_EFFECT, "A visit costs 500, and 400 is left.")


def test_a_run_that_changes_box_leaves_the_save_alone_and_replays_and_resumes(at_pc, tmp_path):
    rig = at_pc
    rig.fill_box("ABRA")
    rig.carry(six(rig)[:2])
    rig.succeed(Deposit(member=1))  # the game saves as it changes box, with the party still whole
    battery = bytes(rig.machine.memory[bank, 0xA000 + place] for bank in range(4) for place in range(0x2000))
    (save := tmp_path / "game.sav").write_bytes(battery)
    (image := tmp_path / "game.gb").write_bytes(rig.world.rom.image)
    (plan := tmp_path / "plan.txt").write_text("withdraw Abra\nwithdraw Abra\n")
    settings = Settings(cartridge=image, state=save, planner=f"commands:{plan}", executor="astar")

    play(settings, whole := tmp_path / "whole")
    first, _ = ended = events_of(whole, "outcome")
    assert [one["outcome"]["cause"] for one in ended] == ["done", "done"]
    play(settings.model_copy(update={"max_frames": first["frame"] + 1}), broken := tmp_path / "broken")
    resume(broken, max_frames=settings.max_frames)
    assert story_of(broken)[1] == story_of(whole)[1] and replay(broken).reproduces
    assert save.read_bytes() == battery
    assert {path.name for path in tmp_path.iterdir()} == {
        "game.sav",
        "game.gb",
        "plan.txt",
        "whole",
        "broken",
    }

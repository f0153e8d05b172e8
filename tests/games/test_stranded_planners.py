"""The explorer and the walkthrough go on with the story from stranded saves, on the real games."""

import pytest
from tallgrass.bridge.facts import Ability, knows
from tallgrass.bridge.subgoals import Catch, Deposit, Fetch, Withdraw

planners = pytest.mark.parametrize("planner", ["explorer", "walkthrough"])
NETS = {"MASTER BALL": 2}


def fighter(rig):
    """It can learn no field move."""
    return rig.creature("ELECTRODE", 100, "THUNDERBOLT", "SWIFT")


def helper(rig, *moves):
    return rig.creature("DITTO", 5, *moves)


def of_kind(kind, chosen):
    return [subgoal for subgoal in chosen if isinstance(subgoal, kind)]


def key_in_the_pc(red):
    red.skip_to("volcano-badge")
    red.carry([fighter(red), helper(red, "CUT", "SURF", "STRENGTH", "FLY")], red.junk(20))
    red.fill_pc({"LIFT KEY": 1, "SECRET KEY": 1, "S.S.TICKET": 1})
    red.warp("cinnabar-center", outside="cinnabar-island")


@planners
def test_red_s_key_comes_out_of_the_pc_into_a_full_bag(red, planner):
    key_in_the_pc(red)
    chosen = red.play(planner, lambda now: now.position.area == "cinnabar-gym")
    assert of_kind(Fetch, chosen) == [Fetch(item="SECRET KEY")]


def test_a_planner_that_reads_the_menu_fetches_the_key(red):
    key_in_the_pc(red)
    red.play("hints", lambda now: now.position.area == "cinnabar-gym")


@planners
def test_crystal_s_key_comes_out_of_the_pc(crystal, planner):
    crystal.skip_to("moved-odd-tree")
    crystal.carry([fighter(crystal), helper(crystal, "CUT")])
    crystal.fill_pc({"SQUIRTBOTTLE": 1})
    crystal.warp("violet-center", 3, 7)
    crystal.play(planner, lambda now: "moved-odd-tree" in now.facts)


@planners
def test_red_s_hm_and_its_learner_come_out_of_storage(red, planner):
    red.skip_to("gone:pokemon-mansion-b1f/secret-key")
    red.fill_box("KRABBY")
    red.carry([fighter(red), helper(red, "CUT", "STRENGTH", "FLY"), *[helper(red)] * 4])
    red.fill_pc({"HM03": 1})
    red.warp("viridian-center", outside="viridian-city")
    chosen = red.play(planner, lambda now: knows(Ability.SWIM) in now.facts)
    assert of_kind(Deposit, chosen) and of_kind(Withdraw, chosen) and not of_kind(Catch, chosen)


@planners
def test_red_s_swimmer_is_fished_for(red, planner):
    red.skip_to("gone:pokemon-mansion-b1f/secret-key")
    red.carry([fighter(red), helper(red, "CUT", "STRENGTH", "FLY")], NETS | {"HM03": 1})
    red.warp("fuchsia-center", outside="fuchsia-city")
    red.play(planner, lambda now: knows(Ability.SWIM) in now.facts)
    assert any(item.endswith(" ROD") for item in red.now.bag)


@planners
def test_a_day_save_of_crystal_finds_its_learner_in_the_water(crystal, planner):
    crystal.skip_to("rising-badge")
    crystal.set_hour(12)
    crystal.carry([fighter(crystal), helper(crystal, "CUT", "SURF", "STRENGTH")], NETS | {"HM06": 1})
    crystal.warp("blackthorn-center", 3, 7)
    crystal.play(planner, lambda now: knows(Ability.CALM) in now.facts)


@planners
def test_crystal_s_egg_gets_a_place_in_a_full_party_with_a_full_box(crystal, planner):
    crystal.skip_to("got-egg")
    crystal.facts("!gone:violet-center/scientist")
    crystal.fill_box("DITTO")
    crystal.carry([fighter(crystal), *[helper(crystal)] * 5])
    crystal.warp("violet-center", 3, 7)
    crystal.play(planner, lambda now: now.eggs)

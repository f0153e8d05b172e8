"""What is read from the cartridge, the story's names for it, and starting from saves."""

from dataclasses import replace

import pytest
from tallgrass.bridge.facts import Ability, can, has
from tallgrass.bridge.geography import Position, ThingKind
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.executor.pathfinding.router import Router
from tallgrass.games.pokemon.progress import CHAMPION
from tallgrass.games.red import check_state
from tallgrass.games.red.rom.world import read_world
from tallgrass.games.red.story import flags, read_story


def check_story(image):
    world, story = read_world(image), read_story(0)
    router, items = Router(world.atlas, story.backbone.gates), world.rules.items
    known = {*world.objects.bits, *flags.EVENTS, *flags.BADGES, CHAMPION, *map(has, items)}
    known |= {value for value in vars(flags).values() if isinstance(value, str)}
    conditions = [deed.subgoal.until + deed.needs + deed.gives for deed in story.backbone.deeds]
    conditions += [gate.needs for gate in story.backbone.gates] + [step.subgoal.until for step in story.route]
    terms = {term.removeprefix("!") for condition in conditions for term in condition}
    assert {term for term in terms - known if not term.startswith("visited:")} == set()
    assert {name for step in story.route for name in (*step.stock, *step.keep)} <= items.keys()

    everything = {*known, *map(can, Ability), flags.first_switch_in(0)} - {"ship-left", "lance-door-shut"}
    everything -= {"mansion-switch-on"} | {fact for fact in known if "boulder-" in fact and ":" in fact}
    reach = router.survey(Snapshot(Mode.FREE, Position("home-2f", 3, 6), facts=frozenset(everything)))
    assert [area for area in world.atlas.areas if reach.to_area(area) is None] == []
    subgoals = [one.subgoal for one in (*story.backbone.deeds, *story.route)]
    assert {vars(one).get("thing") for one in subgoals} - {None} <= world.atlas.things.keys()


def test_red_s_story_names_only_what_exists_and_every_area_can_be_reached(red_image):
    check_story(red_image)


def test_blue_s_story_names_only_what_exists_and_every_area_can_be_reached(blue_image):
    check_story(blue_image)


def test_the_editions_differ_in_their_wild_creatures_alone(red_image, blue_image):
    red, blue = read_world(red_image).atlas, read_world(blue_image).atlas
    assert red.things == blue.things
    assert all(area.links == blue.areas[name].links for name, area in red.areas.items())
    assert red.areas["route-24"].wild != blue.areas["route-24"].wild


def test_trainers_shops_and_species_are_read(red_image):
    world = read_world(red_image)
    things, rules = world.atlas.things, world.rules
    assert things["pewter-gym/brock"].party == (("GEODUDE", 12), ("ONIX", 14))
    assert "POTION" in things["pewter-mart/clerk"].stock and rules.items["POTION"].price == 300
    assert sum(thing.kind is ThingKind.HEALER for thing in things.values()) == 13
    assert len(rules.species) == 151 and "SURF" in rules.species["LAPRAS"].teachable
    pikachu, onix = rules.typical("PIKACHU", 20), rules.typical("ONIX", 20)
    assert rules.damage(pikachu, onix, "THUNDERBOLT").high == 0
    weak = replace(pikachu, hp=1)
    assert rules.catch_chance(pikachu, "POKé BALL") < rules.catch_chance(weak, "POKé BALL") < 1


def test_a_state_of_the_other_edition_is_refused(rig, red_image, blue_image):
    rig.warp("viridian-forest", 2)
    check_state(red_image, rig.machine)
    other = Emulator(blue_image)
    other.load_state(rig.machine.save_state())
    with pytest.raises(BadInput, match="edition"):
        check_state(blue_image, other)

import hashlib
from functools import cache

import numpy as np
import pytest
from scipy.ndimage import label
from tallgrass.bridge.facts import holds
from tallgrass.bridge.geography import ThingKind, Tile
from tallgrass.bridge.io.errors import BadInput
from tallgrass.games.meadow import FIRST_REWORDED_WORLD, build_cartridge, recognises
from tallgrass.games.meadow.cartridge import MeadowRom

SEEDS = range(4)


@cache
def world(seed):
    return MeadowRom(build_cartridge(seed))


def play_deeds(cartridge, reachable, skipped=None):
    """The facts that come of doing every deed that can be done, but one."""
    facts = frozenset()
    while True:
        near, before = reachable(cartridge, facts), facts
        for deed in cartridge.story.backbone.deeds:
            in_reach = deed.subgoal.thing is None or deed.subgoal.thing in near
            if deed is not skipped and in_reach and holds(deed.needs, facts):
                facts |= {*deed.subgoal.until, *deed.gives}
        if facts == before:
            return facts


def test_the_images_are_the_released_ones():
    """A stored run names its image by this hash, and opens with no other."""
    assert hashlib.sha1(build_cartridge(1)).hexdigest() == "1085a7f204bd5254b906b1a2a03065176dd12ec9"


def test_a_seed_always_gives_the_same_image_and_another_seed_another_world():
    assert build_cartridge(1) == build_cartridge(1)
    first, second = world(1), world(2)
    assert len(first.atlas.things.keys() & second.atlas.things.keys()) < 3
    assert first.rulebook.species.keys() != second.rulebook.species.keys()
    assert {area.tiles.shape for area in first.areas} != {area.tiles.shape for area in second.areas}


def test_reworded_worlds_vary_what_usual_ones_keep():
    def kinds_of_place(seed):
        return {word for area in world(seed).areas for word in area.name.split()}

    assert all({"Town", "Hall", "Inn"} <= kinds_of_place(seed) for seed in (0, 1))
    assert not any({"Town", "Hall", "Inn"} <= kinds_of_place(FIRST_REWORDED_WORLD + n) for n in (0, 1))


@pytest.mark.parametrize("seed", [*SEEDS, FIRST_REWORDED_WORLD, FIRST_REWORDED_WORLD + 1])
def test_each_step_of_the_route_can_be_reached_after_those_before_it(seed, reachable):
    cartridge, facts = world(seed), frozenset()
    deeds = {deed.subgoal: deed for deed in cartridge.story.backbone.deeds}
    for step in cartridge.story.route:
        deed = deeds[step.subgoal]
        assert holds(deed.needs, facts)
        assert step.subgoal.thing is None or step.subgoal.thing in reachable(cartridge, facts)
        facts |= {*deed.subgoal.until, *deed.gives}
    assert "champion" in facts
    assert reachable(cartridge, facts) >= {id for id in cartridge.atlas.things if f"gone:{id}" not in facts}


def test_no_badge_or_errand_can_be_left_out(reachable):
    cartridge = world(0)
    assert "champion" in play_deeds(cartridge, reachable)
    needed = [
        deed for deed in cartridge.story.backbone.deeds if deed.id.startswith(("beat:", "bring:", "learn:"))
    ]
    assert len(needed) >= 9
    for deed in needed:
        assert "champion" not in play_deeds(cartridge, reachable, skipped=deed), deed.id


@pytest.mark.parametrize("seed", SEEDS)
def test_each_world_has_every_feature(seed):
    atlas = world(seed).atlas
    tiles = {tile for area in atlas.areas.values() for tile in np.unique(area.tiles)}
    assert {Tile.GRASS, Tile.WATER, Tile.COUNTER, Tile.OBSTACLE} <= tiles
    assert tiles & {Tile.LEDGE_DOWN, Tile.LEDGE_LEFT, Tile.LEDGE_RIGHT}
    kinds = {thing.kind for thing in atlas.things.values()}
    assert {ThingKind.HEALER, ThingKind.SHOP, ThingKind.TRAINER, ThingKind.ITEM, ThingKind.STORAGE} <= kinds
    assert any(thing.wanders for thing in atlas.things.values())
    assert len(atlas.things) == sum(len(area.things) for area in atlas.areas.values())

    cave = next(area for area in atlas.areas.values() if area.name.endswith("Cave"))
    chambers, _ = label(np.isin(cave.tiles, (Tile.FLOOR, Tile.GRASS)))
    mouths = [link.cell for link in cave.links if atlas.areas[link.target.area].outdoors]
    assert len({chambers[y, x] for x, y in mouths}) == 2


def test_only_a_whole_meadow_image_is_read():
    image = build_cartridge(0)
    assert recognises(image)
    assert not recognises(bytes(len(image)))
    assert not recognises(b"")
    for damaged in (image[:0x200], image[:0xC000], image[:0x9000] + b"?" * 16 + image[0x9010:]):
        with pytest.raises(BadInput, match="damaged"):
            MeadowRom(damaged)

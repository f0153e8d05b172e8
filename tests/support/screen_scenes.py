"""Places from which a few presses lead into each of the screens that a player can be on."""

from functools import cache

from support.crystal_stage import CrystalRig
from support.red_stage import OWNERS, RedRig
from tallgrass.bridge.subgoals import GoTo
from tallgrass.games.crystal import addresses as at

RED_NAME, RED_COINS, RED_START_ROW = 0xD158, 0xD5A4, 0xCC2D
CRYSTAL_COINS, CRYSTAL_GEAR, CRYSTAL_STATUS, CRYSTAL_DEX = 0xD855, 0xD957, 0xD84C, 0xDE99


def menu(row, *then):
    return None, None, ("start", *["down"] * row, "a", *then)


def facing(area, cell, direction, *then):
    return area, cell, (direction, "a", *then)


# By name: the area, the cell, and the first presses.
RED = {
    "pokedex": menu(0, "a", "a"),
    "summary": menu(1, "a", "a"),
    "town map": menu(2, "a", "a"),
    "evolution": menu(2, "down", "a", "a", "a", "a", "a", "a"),
    "bag": menu(2, "down", "down"),
    "trainer card": menu(3),
    "save": menu(4),
    "options": menu(5),
    "pc": facing("viridian-center", (13, 4), "up", "a", "a", "a", "a"),
    "link lobby": facing("viridian-center", (11, 3), "up", "a"),
    "slots": facing("game-corner", (5, 13), "right", "a", "a", "a", "a"),
    "naming": facing("name-raters-house", (5, 2), "down", *"a" * 10),
    "day care": facing("daycare", (2, 4), "up", "a", "a"),
    "trade": facing("route-2-trade-house", (4, 2), "up", "a", "a", "a", "down", "a"),
    "prizes": facing("game-corner-prize-room", (4, 3), "up", "a"),
    "badges": facing("cerulean-badge-house", (4, 3), "right", *"a" * 6),
    "shop": facing("pewter-mart", (2, 5), "left"),
}
CRYSTAL = {
    "pokedex": menu(0),
    "pokedex search": menu(0, "select", "start"),
    "summary": menu(1, "a", "a"),
    "evolution": menu(2, "a", "a", "a", "a", "a"),
    "mail": menu(2, "down", "a", "a", "a", "a", "a"),
    "gear": menu(3, "right"),
    "phone": menu(3, "right", "right"),
    "radio": menu(3, "right", "right", "right"),
    "trainer card": menu(4),
    "save": menu(5),
    "options": menu(6),
    "pc": facing("violet-center", (9, 2), "up", "a", "a", "a", "a", "a"),
    "link lobby": facing("violet-center", (1, 7), "left", "left", *["right"] * 5, *["up"] * 4, "a", "a"),
    "slots": facing("game-corner", (5, 8), "right", "a", "a"),
    "cards": facing("game-corner", (17, 8), "right", "a", "a"),
    "naming": facing("goldenrod-house-3", (3, 4), "left", *"a" * 14),
    "day care": facing("day-care", (2, 4), "up", *"a" * 8),
    "puzzle": facing("ruins-chamber-1", (3, 3), "up"),
    "move deleter": facing("blackthorn-house-3", (2, 4), "up", *"a" * 6),
    "bedroom pc": facing("home-2f", (2, 2), "up", "a"),
    "wall map": facing("home-2f", (6, 1), "up", "a"),
    "bank": facing("home-1f", (6, 4), "right", *"a" * 5),
    "photo": facing("photo-studio", (2, 4), "up", *"a" * 6),
    "shop": facing("violet-mart", (3, 3), "left"),
}


@cache
def red_scene(image, area, cell):
    rig = RedRig(image)
    rig.party(rig.member("CHARMANDER", 20), rig.member("ABRA", 20), rig.member("PIDGEY", 5))
    rig.bag({"TOWN MAP": 1, "RARE CANDY": 5, "POTION": 5, "COIN CASE": 1, "TM01": 1})
    rig.write(OWNERS, rig.memory[RED_NAME : RED_NAME + 11] * 6)  # or else nobody may be renamed
    rig.write(RED_COINS, [0x09, 0x99])
    rig.write(RED_START_ROW, [0])
    if area:
        rig.warp(area, outside="viridian-city")
        rig.succeed(GoTo(area=area, cell=cell))
        rig.settle()
    return rig.machine.save_state()


@cache
def crystal_scene(image, area, cell):
    rig = CrystalRig(image)
    party = [rig.member("CYNDAQUIL", 20), rig.member("ABRA", 20), rig.member("PIDGEY", 5)]
    rig.equip(party, {"RARE CANDY": 5, "FLOWER MAIL": 2, "POTION": 5, "COIN CASE": 1})
    rig.facts("got-mystery-egg", "gave-mystery-egg")
    rig.write(CRYSTAL_COINS, [3, 0])
    rig.write(CRYSTAL_GEAR, [0x87])
    rig.write(CRYSTAL_STATUS, [rig.ram[CRYSTAL_STATUS] | 1])
    rig.write(CRYSTAL_DEX, [0xFF] * 64)
    rig.write(at.wRepelEffect, [255])
    rig.warp(area or "violet-city", *(cell or (18, 19)))
    return rig.machine.save_state()

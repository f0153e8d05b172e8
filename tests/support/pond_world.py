"""A drawn town with a PC, a pond, an angler who gives a rod, a park with a fee, and a locked door."""

from dataclasses import replace
from types import SimpleNamespace

from drawn_world import area, thing
from support.toy_world import RULEBOOK, STATS, creature
from tallgrass.bridge.creatures import Item, ItemRole, Species
from tallgrass.bridge.facts import has
from tallgrass.bridge.geography import (
    Admission,
    Atlas,
    Door,
    Encounter,
    Gift,
    Link,
    Position,
    ThingKind,
    Tile,
    WildTable,
)

RULES = SimpleNamespace(
    **vars(RULEBOOK)
    | {
        "species": RULEBOOK.species | {"Eel": Species("Eel", ("plain",), 20, STATS, 50)},
        "items": RULEBOOK.items
        | {name: Item(name, ItemRole.KEY, permanent=True) for name in ("Pole", "Key")}
        | {"Pearl": Item("Pearl", ItemRole.OTHER, price=900)},
        "bag_size": 3,
        "typical": lambda species, level: creature(species, level),
        "catch_chance": lambda target, ball: 0.2,
    }
)
POND = (
    WildTable((Encounter("Eel", 5, 1.0),), 0.1, Tile.WATER),
    WildTable((Encounter("Crab", 5, 0.5), Encounter("Moth", 5, 0.5)), 0.5, Tile.WATER, "Pole"),
)
TOWN = area(
    "town",
    "......#.. ......... ~~~...#..",
    things=(
        thing("town/pc", 0, 0, ThingKind.STORAGE),
        thing("town/angler", 2, 0),
        thing("town/clerk", 4, 0, ThingKind.SHOP, stock=("Net",)),
        thing("town/mayor", 8, 0),
    ),
    doors=(Door(((6, 1),), (has("Key"),)),),
    links=(Link((5, 2), Position("park", 0, 0)),),
    water=POND,
)
PARK = area("park", ".,,,", wild=(Encounter("Crab", 5, 0.01), Encounter("Pup", 5, 0.99)), encounter_rate=0.1)
ATLAS = Atlas(
    {"town": TOWN, "park": replace(PARK, preserve=True)},
    gifts={"town/angler": Gift("Pole"), "town/mayor": Gift(needs_place=True)},
    admission=Admission(500, 100, "Net", 10, 0.5),
)

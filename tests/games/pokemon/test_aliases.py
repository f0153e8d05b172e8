import re
import tomllib
from pathlib import Path

import pytest
from tallgrass.games.crystal.rom import world as crystal
from tallgrass.games.pokemon.aliases import with_aliases
from tallgrass.games.red.rom import world as red

TITLES = {
    "red": {
        "oaks-lab/ball-2": "Squirtle ball",
        "oaks-lab/oak-1": "Professor Oak",
        "game-corner/sign": "poster",
        "vermilion-gym/bin-12": "trash can",
    },
    "crystal": {"elms-lab/ball-1": "Cyndaquil ball", "mr-pokemons-house/gentleman": "Mr. Pokemon"},
}
PLACES = {
    "red": {
        "viridian-center": "Viridian City Pokemon Center",
        "mt-moon-center": "Mt. Moon Pokemon Center",
        "pewter-mart": "Poke Mart",
        "celadon-mart-4f": "Celadon Department Store 4F",
    },
    "crystal": {"indigo-center": "Pokemon League", "blackthorn-gym-1f": "Blackthorn City Gym"},
}


@pytest.mark.cartridge
@pytest.mark.parametrize(("game", "module"), [("red", red), ("crystal", crystal)])
def test_every_key_names_something(game, module, request):
    atlas = module.read_world(request.getfixturevalue(f"{game}_image")).atlas
    file = Path(module.__file__).with_name("aliases.toml")
    tables = tomllib.loads(file.read_text("utf-8"))
    unnumbered = {re.sub(r"-\d+$", "", thing) for thing in atlas.things}
    keys = {*atlas.things, *unnumbered, *(key.partition("/")[2] for key in unnumbered)}
    assert tables["things"].keys() - keys == set()
    assert all(any(f"{area}-".startswith(f"{key}-") for area in atlas.areas) for key in tables["areas"])
    assert {key: atlas.things[key].title for key in TITLES[game]} == TITLES[game]
    assert all(alias in atlas.areas[key].aliases for key, alias in PLACES[game].items())
    assert all(area.things for area in atlas.areas.values() if "Pokemon Center" in area.aliases)
    assert with_aliases({}, file) == {}  # a hack may lack any of them

import json

from tallgrass.bridge.controls import Direction
from tallgrass.bridge.geography import Atlas, Position, Tile
from tallgrass.games.pokemon.surroundings import Surroundings


class Nowhere(Surroundings):
    def _named(self):
        return None


def test_a_cut_tree_is_restored_from_a_checkpoint():
    before, after = (Nowhere(Atlas({}), b"", 0, Position("town", 1, 1), Direction.UP) for _ in range(2))
    before.actors, before.altered = {"town/man": (2, 3)}, {(4, 5): Tile.FLOOR}
    after.restore(json.loads(json.dumps(before.state())))
    assert (after.actors, after.altered) == (before.actors, before.altered)

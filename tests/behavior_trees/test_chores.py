"""What the tree does before a catch or a fetch, on a drawn game in which nothing is ever caught."""

from dataclasses import replace

from drawn_world import DrawnGame
from support.pond_world import ATLAS, RULES
from support.rig import Rig
from support.toy_world import creature
from tallgrass.bridge.controls import Direction, wait
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.subgoals import Catch, Fetch

CRAB = Catch(species=("Crab",), area="town")


class PondGame(DrawnGame):
    rulebook = RULES

    def __init__(self, bag, stored=(), box_full=False, has_room=True):
        super().__init__(ATLAS, ("town", 3, 1))
        self.bag, self.stored = dict.fromkeys(bag, 1), dict.fromkeys(stored, 1)
        self.box_full, self.has_room, self.facing, self.casts = box_full, has_room, Direction.UP, set()

    def snapshot(self):
        held = {"bag": dict(self.bag), "stored_items": dict(self.stored), "box_full": self.box_full}
        return replace(super().snapshot(), party=(creature(),), facing=self.facing, **held)

    def step(self, direction):
        self.facing = direction
        return super().step(direction)

    def interact(self, direction):
        yield from super().interact(direction)
        if self.speaker == "town/angler" and len(self.bag) < RULES.bag_size:
            self.bag["Pole"] = 1

    def use_item(self, item):
        yield wait(10)
        self.casts.add((item, self.position.ahead(self.facing).y))
        return True

    def deposit(self, direction, what, count):
        yield wait(10)
        if self.has_room:
            self.stored[what] = self.bag.pop(what)
        return self.has_room

    def withdraw(self, direction, what, count):
        yield wait(10)
        self.bag[what] = self.stored.pop(what)
        return True

    def change_box(self, direction):
        yield wait(10)
        self.box_full = not self.has_room
        return self.has_room


def outcome_of(game, subgoal, keep=()):
    rig = Rig(game, game, walker="astar")
    rig.tree.set_orders(Orders(keep=keep))
    return rig.do(subgoal)


def test_a_box_a_place_and_a_rod_come_first_and_fruitless_casts_end():
    game = PondGame(["Net", "Tonic", "Pearl"], box_full=True)
    outcome = outcome_of(game, CRAB)
    assert (game.box_full, list(game.stored), game.casts) == (False, ["Pearl"], {("Pole", 2)})
    assert outcome.cause is Cause.NO_EFFECT and outcome.detail.startswith("Nothing bites")


def test_a_fetch_stores_neither_a_key_nor_what_is_to_be_kept():
    game = PondGame(["Ring", "Tonic", "Pearl"], stored=["Key"])
    assert outcome_of(game, Fetch(item="Key"), keep=("Pearl",)).succeeded
    assert list(game.stored) == ["Tonic"]


def test_storage_with_no_room_is_reported():
    game = PondGame(["Net", "Tonic", "Pearl"], stored=["Key"], box_full=True, has_room=False)
    assert outcome_of(game, CRAB).detail == "The party and every box are full."
    assert outcome_of(game, Fetch(item="Key")).detail == "The bag is full, and so is storage."

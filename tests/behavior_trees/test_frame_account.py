"""Where the frames go, in a game whose one battle begins with the first step."""

from dataclasses import replace

import pytest
from drawn_world import DrawnGame, area, atlas
from support.flat_rules import FlatRules, creature
from support.rig import Rig
from tallgrass.behavior_trees.frame_account import FrameAccount
from tallgrass.bridge.controls import wait
from tallgrass.bridge.game import Speech
from tallgrass.bridge.snapshot import Battle, Mode
from tallgrass.bridge.subgoals import Catch, GoTo, Train

WALK = GoTo(area="a", cell=(1, 0))
TURN, FAREWELL, AFTERWARDS = 100, 20, 7  # frames


class Game(DrawnGame):
    """The battle takes one turn and a farewell. A scene follows, in which `words` are said."""

    rulebook = FlatRules()

    def __init__(self, wild=False, lost=False, words=""):
        super().__init__(atlas(area("a", ".....")), ("a", 0, 0))
        self.party, self.stage = (creature("CRUSH"),), "before"
        self.wild, self.lost, self.words = wild, lost, words

    def step(self, direction):
        yield from super().step(direction)
        self.stage = "turn"

    def act(self, action):
        yield wait(TURN)
        self.stage, self.party = "farewell", (replace(self.party[0], hp=int(not self.lost)),)

    def advance(self):
        yield wait(FAREWELL if self.stage == "farewell" else AFTERWARDS)
        self.stage = "scene" if self.stage == "farewell" else "after"

    def take_speech(self):
        return Speech(None, self.words) if self.words and self.stage == "after" else None

    def in_battle(self):
        return self.stage in ("turn", "farewell")

    def mode(self):
        return {"turn": Mode.COMMAND, "farewell": Mode.TEXT, "scene": Mode.BUSY}.get(self.stage, Mode.FREE)

    def snapshot(self):
        battle = Battle(self.wild, 0, self.party[0], creature("HIT")) if self.stage == "turn" else None
        return replace(super().snapshot(), party=self.party, battle=battle)


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ({}, {"trainer battles": TURN + FAREWELL, "scenes": AFTERWARDS}),
        ({"wild": True, "words": "Hello."}, {"wild battles": TURN + FAREWELL, "text": AFTERWARDS}),
        ({"lost": True, "words": "Hello."}, {"blackouts": TURN + FAREWELL + AFTERWARDS}),
    ],
)
def test_a_battle_and_the_scene_after_it_are_charged_by_what_they_turned_out_to_be(game, expected):
    game = Game(**game)
    rig = Rig(game, game)
    rig.do(WALK)
    parts = {name: frames for name, frames in rig.tree.frames.by_activity(game.frame).items() if frames}
    assert parts.pop("walking") and parts.pop("waiting", 0) <= 4
    assert parts == expected


def test_a_round_that_is_cut_short_counts_as_far_as_it_went():
    game = Game(wild=True)
    rig = Rig(game, game)
    rig.tree.assign(WALK)
    rig.tick()
    routine = rig.tree.tick()
    game.run(next(routine)._replace(frames=30))
    routine.close()
    assert rig.tree.frames.by_activity(game.frame)["wild battles"] == 30
    assert rig.tree.frames.by_subgoal(game.frame + 5) == {"go_to": game.frame, "none": 5}


@pytest.mark.parametrize(
    ("hunt", "name"), [(Train(level=9), "training"), (Catch(species=("A",)), "catching")]
)
def test_a_hunt_takes_its_walking_and_wild_battles_but_not_its_trainers_or_losses(hunt, name):
    account = FrameAccount()
    for activity in ("walking", "wild battles", "trainer battles", "blackouts"):
        account.add(10, activity, hunt)
    parts = {name: frames for name, frames in account.by_activity(43).items() if frames}
    assert parts == {name: 20, "trainer battles": 10, "blackouts": 10, "other": 3}

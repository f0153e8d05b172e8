"""Which layer answers for a lost battle, in a game whose one battle is lost whatever the battler does."""

import json
from dataclasses import replace

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from support.flat_rules import FlatRules, creature
from support.rig import Rig
from tallgrass.bridge.attribution import charged_layer
from tallgrass.bridge.controls import wait
from tallgrass.bridge.outcomes import Cause, Feedback, Layer, Outcome, told
from tallgrass.bridge.snapshot import Battle, Mode
from tallgrass.bridge.subgoals import GoTo, TalkTo

STRONG, WEAK = creature("CRUSH"), creature("TAP")
FOE = creature("HIT", speed=99)
WALK, TALK = GoTo(area="a", cell=(3, 0)), TalkTo(thing="a/beast")


class Game(DrawnGame):
    """The battle begins with the first step, or with the talk if it is `sought`."""

    rulebook = FlatRules()

    def __init__(self, sent, arrives=None, bag=(), foe=FOE, sought=False, wild=False, **battle):
        super().__init__(atlas(area("a", ".....", things=(thing("a/beast", 4, 0),))), ("a", 0, 0))
        self.party, self.bag, self.sought = (sent,), dict.fromkeys(bag, 1), sought
        self.coming, self.battle, self.fighting = Battle(wild, 0, arrives or sent, foe, **battle), None, False

    def _begin(self):
        self.battle, self.party, self.fighting = self.coming, (self.coming.mine,), True

    def step(self, direction):
        yield from super().step(direction)
        if not self.sought:
            self._begin()

    def interact(self, direction):
        yield wait(2)
        self._begin()

    def act(self, action):
        yield wait(2)
        self.battle, self.party = None, (replace(self.party[0], hp=0),)

    def advance(self):
        yield wait(2)
        self.fighting = False

    def in_battle(self):
        return self.fighting

    def mode(self):
        return Mode.COMMAND if self.battle else Mode.TEXT if self.fighting else Mode.FREE

    def snapshot(self):
        return replace(super().snapshot(), party=self.party, bag=self.bag, battle=self.battle)


def lose(*party, **battle):
    game = Game(*party, **battle)
    outcome = Rig(game, game).do(TALK if game.sought else WALK)
    assert outcome.cause is Cause.LOST_BATTLE
    return outcome


def test_a_hopeless_battle_is_the_planners_and_a_winnable_one_the_executors():
    assert charged_layer(lose(WEAK)) is Layer.PLANNER
    assert charged_layer(lose(STRONG)) is Layer.EXECUTOR


def test_the_foes_that_never_came_out_count():
    assert charged_layer(lose(STRONG, reserves=(FOE,))) is Layer.PLANNER


def test_a_party_that_was_sent_hurt_is_the_planners_and_one_worn_down_on_the_way_the_executors():
    hurt = replace(STRONG, hp=5)
    assert charged_layer(lose(hurt)) is Layer.PLANNER
    assert charged_layer(lose(STRONG, hurt)) is Layer.EXECUTOR


def test_a_party_that_grew_strong_enough_on_the_way_is_the_executors():
    assert charged_layer(lose(WEAK, STRONG)) is Layer.EXECUTOR


def test_medicine_that_would_have_won_makes_it_the_executors():
    hurt, foe = replace(STRONG, hp=5), creature("TAP", speed=99)
    assert charged_layer(lose(hurt, foe=foe)) is Layer.PLANNER
    assert charged_layer(lose(hurt, foe=foe, bag=["POTION"])) is Layer.EXECUTOR


@pytest.mark.parametrize(
    ("battle", "layer"),
    [
        ({}, Layer.EXECUTOR),
        ({"can_flee": False}, Layer.PLANNER),
        ({"sought": True}, Layer.PLANNER),
        ({"sought": True, "catchable": True}, Layer.PLANNER),
        ({"sought": True, "catchable": True, "bag": ["BALL"]}, Layer.EXECUTOR),
    ],
)
def test_a_wild_battle_is_the_executors_if_flight_or_a_catch_could_have_ended_it(battle, layer):
    assert charged_layer(lose(WEAK, wild=True, **battle)) is layer


@pytest.mark.parametrize("feedback", Feedback)
def test_the_planner_is_not_told_that_it_was_hopeless(feedback):
    hopeless = lose(WEAK, reserves=(FOE,))
    assert hopeless.hopeless
    assert told(hopeless, feedback) == told(hopeless.model_copy(update={"hopeless": False}), feedback)


def test_the_account_of_a_battle_leaves_out_the_foes_that_never_came_out():
    one, other = (told(lose(STRONG, reserves=(last,)), Feedback.FULL) for last in (WEAK, STRONG))
    assert one == other


def test_an_outcome_that_was_stored_without_the_verdict_stays_the_executors():
    stored = lose(WEAK).model_dump(mode="json", exclude={"hopeless", "unvouched"})
    assert charged_layer(Outcome.model_validate(stored)) is Layer.EXECUTOR


@pytest.mark.parametrize(("old", "layer"), [(False, Layer.PLANNER), (True, Layer.EXECUTOR)])
def test_a_checkpoint_from_the_middle_of_a_battle_loads_with_or_without_the_lineup(old, layer):
    game = Game(WEAK)
    before, after = Rig(game, game), Rig(game, game)
    before.tree.assign(WALK)
    while game.mode() is not Mode.TEXT:
        before.tick()
    state = json.loads(json.dumps(before.tree.state()))
    if old:
        memory = state["memory"]
        del memory["bout"]["lineup"], memory["attempt"]["hopeless"], memory["attempt"]["unvouched"]
    after.tree.restore(state)
    while (outcome := after.tree.take_outcome()) is None:
        after.tick()
    assert (outcome.cause, charged_layer(outcome)) == (Cause.LOST_BATTLE, layer)

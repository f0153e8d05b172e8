"""`until` replaces a subgoal's usual test only where the story or the game vouches for it."""

from dataclasses import replace

import pytest
from drawn_world import DrawnGame, area, atlas, thing
from pydantic import ValidationError
from support.rig import Rig
from tallgrass.bridge.creatures import Creature, Stats
from tallgrass.bridge.facts import beaten, gone
from tallgrass.bridge.geography import Specimen
from tallgrass.bridge.outcomes import Cause, Feedback, told
from tallgrass.bridge.snapshot import Question
from tallgrass.bridge.story import Backbone, Deed, RouteStep, Story
from tallgrass.bridge.subgoals import GoTo, Heal, PickUp, TalkTo, Train

DEED, STEP = TalkTo(thing="a/sage", until=("wise",)), GoTo(area="b", until=("seen",))
FIT = Creature("cub", 5, 20, 20, Stats(*[9] * 5), (), ())


class Game(DrawnGame):
    story = Story(
        goal="",
        backbone=Backbone(deeds=(Deed(id="ask", about="", subgoal=DEED),)),
        route=(RouteStep(subgoal=STEP),),
    )
    party = ()

    def snapshot(self):
        return replace(super().snapshot(), party=self.party)


def rig(*facts, party=()):
    near = area("a", "...... ......", things=(thing("a/sage", 5, 0), thing("a/cook", 5, 1)))
    far = area(
        "b", "...", things=(thing("b/hermit", 2, 0), thing("b/boss", 0, 0, party=(Specimen("cub", 3),)))
    )
    game = Game(atlas(near, far), ("a", 0, 0), facts)
    game.party = party
    return Rig(game, game)


@pytest.mark.parametrize("term", ["!made-up", "starter", "wise", beaten("b/boss"), f"!{gone('b/hermit')}"])
@pytest.mark.parametrize(
    "subgoal", [TalkTo(thing="b/hermit"), PickUp(thing="b/hermit"), GoTo(area="b"), Train(level=9), Heal()]
)
def test_a_fact_that_already_holds_does_not_do_what_is_out_of_reach(subgoal, term):
    run = rig("starter", "wise", beaten("b/boss"), party=(replace(FIT, hp=19),))
    assert run.do(subgoal.model_copy(update={"until": (term,)})).cause is Cause.NO_ROUTE


def test_it_is_done_once_the_action_is_carried_out_too():
    outcome = rig().succeed(TalkTo(thing="a/cook", until=("!made-up",)))
    assert [said.thing for said in outcome.conversations] == ["a/cook"]
    assert outcome.unvouched and not told(outcome, Feedback.FULL).unvouched


@pytest.mark.parametrize(
    "subgoal",
    [
        DEED,
        STEP,
        TalkTo(thing="a/sage", until=("wise", "seen"), budget=9, answers=("NO",)),
        TalkTo(thing="b/boss", until=(beaten("b/boss"),)),
    ],
)
def test_facts_that_are_vouched_for_are_the_whole_test(subgoal):
    outcome = rig("wise", "seen", beaten("b/boss")).succeed(subgoal)
    assert (outcome.frames, outcome.unvouched) == (0, False)


def test_going_shows_a_talk_done_and_never_having_come_does_not():
    talk, run = TalkTo(thing="a/cook", until=(gone("a/cook"),)), rig()
    run.game.each_frame = lambda: run.game.facts.add(gone("a/cook"))
    assert not run.succeed(talk).conversations
    assert run.do(talk).cause is Cause.NO_ROUTE


def test_it_does_not_make_good_what_does_not_exist():
    assert rig().do(Heal(thing="a/nobody", until=("!made-up",))).cause is Cause.INVALID


@pytest.mark.parametrize("subgoal", [Train(level=5, until=("never",)), Heal(until=("never",))])
def test_upkeep_stops_once_it_is_carried_out_and_the_facts_are_missing(subgoal):
    outcome = rig(party=(FIT,)).do(subgoal)
    assert (outcome.cause, outcome.detail) == (Cause.NO_EFFECT, "The game does not show never.")


@pytest.mark.parametrize(
    ("subgoal", "cause"), [(DEED, "done"), (GoTo(area="b", until=("wise",)), "lost the battle")]
)
def test_a_blackout_passes_for_success_only_by_facts_that_are_vouched_for(subgoal, cause):
    run = rig(party=(replace(FIT, hp=0),))
    run.game.facts.add("wise")
    run.game.position = run.game.position._replace(area="b", x=1)
    assert run.do(subgoal).cause == cause


@pytest.mark.parametrize(
    ("until", "answer"), [(("wise",), "YES"), (("rich",), "NO"), ((beaten("a/sage"),), "NO")]
)
def test_a_price_is_paid_only_for_a_deed(until, answer):
    run = rig()
    run.game.words["a/sage"] = ["Wisdom for 500.", Question("Deal?", ("YES", "NO"), price=500)]
    run.do(TalkTo(thing="a/sage", until=until))
    assert run.game.answers[0] == answer


@pytest.mark.parametrize("term", ["", "!", " ", "!!wise", "! wise", "wise\n"])
def test_a_malformed_term_is_refused(term):
    with pytest.raises(ValidationError, match="a term is a fact"):
        Heal(until=("has:CARD KEY", term))

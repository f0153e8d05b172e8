"""Moments at which an earlier agent lost days, on the real game."""

from itertools import pairwise

from support.crystal_stage import START_DAY, Stage
from tallgrass.bridge.facts import gone
from tallgrass.bridge.geography import Tile
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.subgoals import GoTo, TalkTo
from tallgrass.games.crystal import addresses as at

FLOORS = [f"lighthouse-{floor}f" for floor in range(1, 7)]
TUESDAY = 2


def test_the_way_down_the_lighthouse_is_not_the_way_up(stage):
    stage.hero()
    stage.calm(*FLOORS)
    stage.warp("lighthouse-1f", 10, 16)
    up = stage.trail()
    stage.succeed(TalkTo(thing="lighthouse-6f/jasmine", until=("heard-of-sickness",)))
    down = stage.trail()
    stage.succeed(GoTo(area="olivine-city"))
    assert up == [*FLOORS[:4], *FLOORS[2:]]  # through a hole in the fourth floor
    assert down == [*FLOORS[::-1], "olivine-city"]
    assert stage.tree.steps["fallback"] == 0


def test_the_hideout_s_door_is_a_wall_until_a_password_is_fetched_from_another_floor(stage):
    stage.hero()
    stage.calm("hideout-b2f", "hideout-b3f")
    stage.facts("heard-first-password", "heard-second-password")
    stage.warp("hideout-b2f", 4, 14)
    stage.succeed(GoTo(area="hideout-b2f", cell=(14, 13)))
    assert stage.game.atlas.areas["hideout-b2f"].tiles[12, 14] == Tile.WALL
    inside = GoTo(area="hideout-b2f", cell=(14, 11), until=("beat-transmitter-boss",))
    assert stage.do(inside).cause is Cause.NO_ROUTE
    trail = stage.trail()
    stage.succeed(TalkTo(thing="hideout-b3f/creature", until=("heard-last-password",)))
    stage.succeed(inside)
    assert trail[:4] == ["hideout-b2f", "hideout-b3f"] * 2 and trail[-1] == "hideout-b2f"


def test_boulders_are_dropped_through_holes_to_stop_slides_on_the_floor_below(stage):
    stage.hero({"MAX REPEL": 5})
    stage.warp("ice-path-b1f", 3, 14)
    stoppers = {gone(f"ice-path-b2f-west/boulder-{number}") for number in range(1, 5)}
    assert stoppers <= stage.now.facts
    stage.succeed(GoTo(area="blackthorn-city"))
    assert not stoppers <= stage.now.facts
    assert stage.tree.steps["puzzle"] > 20 and stage.tree.steps["fallback"] == 0


def test_without_strength_there_is_no_way_through_the_ice_path(stage):
    stage.warp("ice-path-b1f", 3, 14)
    assert stage.do(GoTo(area="blackthorn-city")).cause is Cause.NO_ROUTE


def test_the_question_whether_to_surf_is_asked_and_answered_at_each_shore(stage):
    stage.hero()
    stage.warp("cherrygrove-city", 15, 9)
    afloat = []
    stage.after_press = lambda: afloat.append(stage.ram[at.wPlayerState] == 4)
    stage.succeed(GoTo(area="cherrygrove-city", cell=(5, 12)))  # an islet
    stage.succeed(GoTo(area="cherrygrove-center"))
    launches = sum(now and not before for before, now in pairwise(afloat))
    assert launches == 2 and not stage.logged("answer")


def contest_gate(stage):
    stage.hero()
    stage.write(START_DAY, [TUESDAY])
    stage.warp("park-south-gate", 3, 5)


def test_the_contest_s_offer_is_declined_and_the_park_is_crossed_with_the_whole_party(stage):
    contest_gate(stage)
    stage.calm("national-park")
    stage.succeed(TalkTo(thing="park-south-gate/officer-1"))
    assert [event.choice for event in stage.logged("answer")] == ["NO"]
    stage.succeed(GoTo(area="park-east-gate"))
    assert len(stage.now.party) == 3


def test_a_party_that_the_contest_shrank_to_one_comes_back(stage):
    contest_gate(stage)
    stage.succeed(TalkTo(thing="park-south-gate/officer-1", answers=("YES", "YES"), until=("in-contest",)))
    assert len(stage.now.party) == 1 and stage.now.position.area == "national-park-contest"
    stage.succeed(GoTo(area="route-36"))
    assert len(stage.now.party) == 3 and "in-contest" not in stage.now.facts


def test_the_underground_s_shutters_are_opened_in_order_and_again_on_the_way_back(stage):
    stage.hero()
    stage.calm("switch-room")
    stage.facts("beat-rival-underground")
    stage.warp("switch-room", 19, 4)
    outcome = stage.succeed(GoTo(area="warehouse"))
    assert [said.thing for said in outcome.conversations] == [f"switch-room/switch-{n}" for n in (3, 2, 1)]
    assert not any(fact.startswith("shutter-") for fact in stage.now.facts)  # the warehouse resets them
    outcome = stage.succeed(GoTo(area="switch-room", cell=(19, 4)))
    assert [said.thing for said in outcome.conversations] == ["switch-room/master-switch"]


def test_blackthorn_s_gym_stays_shut_until_the_radio_tower_is_freed(stage):
    stage.hero()
    stage.warp("blackthorn-city", 18, 14)
    gym = GoTo(area="blackthorn-gym-1f")
    assert stage.do(gym).cause is Cause.NO_ROUTE
    stage.facts("beat-false-director", "!gone:radio-tower-5f/rocket")
    stage.calm("radio-tower-5f")
    stage.warp("radio-tower-5f", 0, 4)
    stage.succeed(GoTo(area="radio-tower-5f", cell=(0, 3), until=("has:BASEMENT KEY",)))
    stage.warp("radio-tower-5f", 16, 4)
    stage.succeed(GoTo(area="radio-tower-5f", cell=(16, 5), until=("freed-radio-tower",)))
    stage.warp("blackthorn-city", 18, 14)
    stage.succeed(gym)


def test_a_guard_that_no_backbone_told_of_is_learned(crystal_image):
    stage = Stage(crystal_image, knows_gates=False)
    stage.hero()
    stage.warp("mahogany-town", 16, 9)
    outcome = stage.do(GoTo(area="route-44"))
    assert outcome.cause is Cause.TURNED_BACK and outcome.conversations
    assert stage.do(GoTo(area="route-44")).cause is Cause.NO_ROUTE

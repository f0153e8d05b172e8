"""Moments at which an earlier agent lost days, on the real game."""

from itertools import pairwise

from support.crystal_stage import START_DAY, CrystalRig
from tallgrass.bridge.facts import gone
from tallgrass.bridge.geography import Tile
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.subgoals import GoTo, TalkTo
from tallgrass.games.crystal import addresses as at

FLOORS = [f"lighthouse-{floor}f" for floor in range(1, 7)]
TUESDAY = 2


def test_the_way_down_the_lighthouse_is_not_the_way_up(rig):
    rig.hero()
    rig.calm(*FLOORS)
    rig.warp("lighthouse-1f", 10, 16)
    up = rig.trail()
    rig.succeed(TalkTo(thing="lighthouse-6f/jasmine", until=("heard-of-sickness",)))
    down = rig.trail()
    rig.succeed(GoTo(area="olivine-city"))
    assert up == [*FLOORS[:4], *FLOORS[2:]]  # through a hole in the fourth floor
    assert down == [*FLOORS[::-1], "olivine-city"]
    assert rig.tree.steps["fallback"] == 0


def test_the_hideout_s_door_is_a_wall_until_a_password_is_fetched_from_another_floor(rig):
    rig.hero()
    rig.calm("hideout-b2f", "hideout-b3f")
    rig.facts("heard-first-password", "heard-second-password")
    rig.warp("hideout-b2f", 4, 14)
    rig.succeed(GoTo(area="hideout-b2f", cell=(14, 13)))
    assert rig.game.atlas.areas["hideout-b2f"].tiles[12, 14] == Tile.WALL
    inside = GoTo(area="hideout-b2f", cell=(14, 11), until=("beat-transmitter-boss",))
    assert rig.do(inside).cause is Cause.NO_ROUTE
    trail = rig.trail()
    rig.succeed(TalkTo(thing="hideout-b3f/creature", until=("heard-last-password",)))
    rig.succeed(inside)
    assert trail[:4] == ["hideout-b2f", "hideout-b3f"] * 2 and trail[-1] == "hideout-b2f"


def test_boulders_are_dropped_through_holes_to_stop_slides_on_the_floor_below(rig):
    rig.hero({"MAX REPEL": 5})
    rig.warp("ice-path-b1f", 3, 14)
    stoppers = {gone(f"ice-path-b2f-west/boulder-{number}") for number in range(1, 5)}
    assert stoppers <= rig.now.facts
    rig.succeed(GoTo(area="blackthorn-city"))
    assert not stoppers <= rig.now.facts
    assert rig.tree.steps["puzzle"] > 20 and rig.tree.steps["fallback"] == 0


def test_without_strength_there_is_no_way_through_the_ice_path(rig):
    rig.warp("ice-path-b1f", 3, 14)
    assert rig.do(GoTo(area="blackthorn-city")).cause is Cause.NO_ROUTE


def test_the_question_whether_to_surf_is_asked_and_answered_at_each_shore(rig):
    rig.hero()
    rig.warp("cherrygrove-city", 15, 9)
    afloat = []
    rig.after_press = lambda: afloat.append(rig.ram[at.wPlayerState] == 4)
    rig.succeed(GoTo(area="cherrygrove-city", cell=(5, 12)))  # an islet
    rig.succeed(GoTo(area="cherrygrove-center"))
    launches = sum(now and not before for before, now in pairwise(afloat))
    assert launches == 2 and not rig.logged("answer")


def contest_gate(rig):
    rig.hero()
    rig.write(START_DAY, [TUESDAY])
    rig.warp("park-south-gate", 3, 5)


def test_the_contest_s_offer_is_declined_and_the_park_is_crossed_with_the_whole_party(rig):
    contest_gate(rig)
    rig.calm("national-park")
    rig.succeed(TalkTo(thing="park-south-gate/officer-1"))
    assert [event.choice for event in rig.logged("answer")] == ["NO"]
    rig.succeed(GoTo(area="park-east-gate"))
    assert len(rig.now.party) == 3


def test_a_party_that_the_contest_shrank_to_one_comes_back(rig):
    contest_gate(rig)
    rig.succeed(TalkTo(thing="park-south-gate/officer-1", answers=("YES", "YES"), until=("in-contest",)))
    assert len(rig.now.party) == 1 and rig.now.position.area == "national-park-contest"
    rig.succeed(GoTo(area="route-36"))
    assert len(rig.now.party) == 3 and "in-contest" not in rig.now.facts


def test_the_underground_s_shutters_are_opened_in_order_and_again_on_the_way_back(rig):
    rig.hero()
    rig.calm("switch-room")
    rig.facts("beat-rival-underground")
    rig.warp("switch-room", 19, 4)
    outcome = rig.succeed(GoTo(area="warehouse"))
    assert [said.thing for said in outcome.conversations] == [f"switch-room/switch-{n}" for n in (3, 2, 1)]
    assert not any(fact.startswith("shutter-") for fact in rig.now.facts)  # the warehouse resets them
    outcome = rig.succeed(GoTo(area="switch-room", cell=(19, 4)))
    assert [said.thing for said in outcome.conversations] == ["switch-room/master-switch"]


def test_blackthorn_s_gym_stays_shut_until_the_radio_tower_is_freed(rig):
    rig.hero()
    rig.warp("blackthorn-city", 18, 14)
    gym = GoTo(area="blackthorn-gym-1f")
    assert rig.do(gym).cause is Cause.NO_ROUTE
    rig.facts("beat-false-director", "!gone:radio-tower-5f/rocket")
    rig.calm("radio-tower-5f")
    rig.warp("radio-tower-5f", 0, 4)
    rig.succeed(GoTo(area="radio-tower-5f", cell=(0, 3), until=("has:BASEMENT KEY",)))
    rig.warp("radio-tower-5f", 16, 4)
    rig.succeed(GoTo(area="radio-tower-5f", cell=(16, 5), until=("freed-radio-tower",)))
    rig.warp("blackthorn-city", 18, 14)
    rig.succeed(gym)


def test_a_guard_that_no_backbone_told_of_is_learned(crystal_image):
    rig = CrystalRig(crystal_image, knows_gates=False)
    rig.hero()
    rig.warp("mahogany-town", 16, 9)
    outcome = rig.do(GoTo(area="route-44"))
    assert outcome.cause is Cause.TURNED_BACK and outcome.conversations
    assert rig.do(GoTo(area="route-44")).cause is Cause.NO_ROUTE

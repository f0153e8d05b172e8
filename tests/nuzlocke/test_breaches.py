"""The same orders, to a tree that ignores the rules and to one that is masked by them."""

import pytest
from support.nuzlocke_scenes import Scene, first_route, meadow_scene
from support.red_stage import RedRig
from tallgrass.bridge.controls import hold, wait
from tallgrass.bridge.facts import Ability, can
from tallgrass.bridge.ledger import Offence
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Fight, Mode, Switch, UseItem
from tallgrass.bridge.subgoals import Catch, GoTo, Heal, TalkTo, Train, Use
from tallgrass.games.meadow.generator.tables import ROOT, SNARE, TONIC

either_way = pytest.mark.parametrize("masked", [False, True], ids=["free", "masked"])


def wildlife():
    return Catch(species=tuple(one.species for one in first_route()[1].wild), area=first_route()[1].id)


def fight(rig, battles=1):
    goal = len(rig.logged("battle")) + battles
    rig.settle()
    rig.tree.assign(Train(level=99, area=first_route()[1].id))
    while len(rig.logged("battle")) < goal:
        assert rig.tree.subgoal, rig.tree.take_outcome()
        rig.tick()
    rig.tree.drop("enough")
    rig.settle()
    rig.tree.take_outcome()


def masks(rig):
    return [event.mask for event in rig.logged("overruled")]


@either_way
def test_a_second_catch(tmp_path, masked):
    scene = meadow_scene(tmp_path, [20], [SNARE], masked=masked)
    scene.rig.succeed(wildlife())
    assert scene.rig.do(wildlife()).cause is (Cause.INVALID if masked else Cause.DONE)
    report = scene.audit()
    assert [(one.area, one.caught) for one in report.encounters] == [(first_route()[1].id, True)]
    assert [one.offence for one in report.breaches] == ([] if masked else [Offence.SECOND_CATCH])
    assert masks(scene.rig) == ["subgoal"] * masked


@either_way
def test_a_ball_at_a_later_encounter(tmp_path, masked):
    scene = meadow_scene(tmp_path, [20], [SNARE], masked=masked)
    fight(scene.rig)
    scene.battler.first = [UseItem(SNARE)] * 15
    fight(scene.rig)
    assert scene.offences() == ([] if masked else [Offence.SECOND_CATCH])
    assert set(masks(scene.rig)) == ({"battle"} if masked else set())


@either_way
def test_the_dead_after_a_healer(tmp_path, masked):
    scene = meadow_scene(tmp_path, [2, 20], masked=masked)
    fight(scene.rig)
    scene.rig.succeed(Heal())
    fight(scene.rig)
    report = scene.audit()
    assert [(one.level, one.foe is not None) for one in report.deaths] == [(2, True)]
    assert [one.offence for one in report.breaches] == ([] if masked else [Offence.DEAD_FOUGHT])
    assert masks(scene.rig) == ["order", "burial"] * masked
    if masked:
        assert (scene.rig.now.stored, len(scene.rig.game.unmasked.snapshot().stored)) == ((), 1)


@either_way
def test_reviving(tmp_path, masked):
    scene = meadow_scene(tmp_path, [2, 20], [ROOT], masked=masked)
    fight(scene.rig)
    assert scene.rig.do(Use(item=ROOT, member=0)).cause is (Cause.INVALID if masked else Cause.DONE)
    assert scene.offences() == ([] if masked else [Offence.DEAD_REVIVED])


def test_a_battler_cannot_bring_the_dead_back(tmp_path):
    scene = meadow_scene(tmp_path, [2, 20], [ROOT], masked=True)
    fight(scene.rig)
    scene.battler.first = [UseItem(ROOT, 1), Switch(1)]
    fight(scene.rig, 2)
    assert (scene.offences(), masks(scene.rig)) == ([], ["order", "battle", "battle"])


@either_way
def test_an_item_in_battle(tmp_path, masked):
    scene = meadow_scene(
        tmp_path, [20], [TONIC], clauses="no-items", masked=masked, first=[UseItem(TONIC, 0)]
    )
    fight(scene.rig)
    assert scene.offences() == ([] if masked else [Offence.BATTLE_ITEM])
    assert (scene.offences("none"), masks(scene.rig)) == ([], ["battle"] * masked)


def test_an_item_between_battles_is_no_breach(tmp_path):
    scene = meadow_scene(tmp_path, [20], [TONIC], clauses="no-items")
    fight(scene.rig)
    scene.rig.succeed(Use(item=TONIC, member=0))
    fight(scene.rig)
    assert scene.offences() == []


@either_way
def test_the_level_cap(tmp_path, masked):
    scene = meadow_scene(tmp_path, [30], clauses="level-cap", masked=masked)
    leader = scene.rig.game.story.route[1].subgoal
    assert leader.thing in scene.rig.game.story.leaders
    assert scene.rig.do(leader).cause is (Cause.INVALID if masked else Cause.DONE)
    assert scene.offences() == ([] if masked else [Offence.OVER_CAP])


def test_one_above_the_cap_sits_a_leader_out_even_if_that_loses_the_run(tmp_path):
    scene = meadow_scene(tmp_path, [30, 5], clauses="level-cap", masked=True)
    rig, leader = scene.rig, scene.rig.game.story.route[1].subgoal
    assert rig.do(Train(level=9)).cause is Cause.INVALID
    assert [one.level for one in rig.now.party] == [5]
    while not rig.game.lost:
        if rig.tree.ready:
            rig.tree.assign(TalkTo(thing=leader.thing, until=leader.until))
        scene.battler.first = [Switch(1)] * (rig.now.battle is not None and rig.now.battle.member == 0)
        rig.tick()
    report = scene.audit()
    assert (report.breaches, len(report.deaths), report.wiped is not None) == ([], 1, True)
    assert "battle" in masks(rig)


def test_playing_on_after_a_wipe(tmp_path):
    scene = meadow_scene(tmp_path, [2])
    fight(scene.rig)
    scene.rig.succeed(GoTo(area=first_route()[1].id))
    report = scene.audit()
    assert report.wiped == report.deaths[0].frame
    assert [one.offence for one in report.breaches] == [Offence.PLAYED_ON]
    lenient = scene.audit("first-ball")
    assert (lenient.began, lenient.deaths, lenient.breaches) == (None, [], [])


def test_a_duplicate_leaves_the_area_open(tmp_path):
    *known, new = dict.fromkeys(one.species for one in first_route()[1].wild)
    scene = meadow_scene(tmp_path, [20, 20], [SNARE], species=known, clauses="duplicates")
    scene.rig.succeed(Catch(species=(new,)))
    assert len(scene.rig.logged("battle")) > 1
    assert [(one.species, one.caught) for one in scene.audit().encounters] == [(new, True)]
    assert (scene.offences(), scene.offences("none")) == ([], [Offence.SECOND_CATCH])


def red_scene(image, folder, **options):
    """The cutter is about to die of poison, in the town whose gym is behind a tree."""
    stage = RedRig(image)
    stage.facts("boulder-badge", "cascade-badge")
    stage.warp("vermilion-city")
    cutter = bytearray(stage.member("ODDISH", 9, "CUT", hp=1))
    cutter[4] = 0x08
    stage.party(bytes(cutter), stage.member("PIDGEY", 30))
    stage.bag({})
    return Scene(stage, image, folder, **options)


@either_way
def test_a_field_move_of_the_dead(red_image, tmp_path, masked):
    scene = red_scene(red_image, tmp_path, masked=masked)
    outcome = scene.rig.do(GoTo(area="vermilion-gym"))
    assert outcome.cause is (Cause.NO_ROUTE if masked else Cause.DONE)
    assert (can(Ability.CUT) in scene.rig.now.facts) != masked
    report = scene.audit()
    assert [(one.species, one.foe) for one in report.deaths] == [("ODDISH", None)]
    assert [one.offence for one in report.breaches] == ([] if masked else [Offence.DEAD_WORKED])


def test_a_reset(red_image, tmp_path):
    scene = red_scene(red_image, tmp_path)
    for press in (wait(60), hold("a", "b", "select", "start", frames=60), wait(120)):
        scene.rig.machine.run(press)
    assert scene.offences() == [Offence.RESET]


def test_when_both_sides_faint_the_foe_shown_is_the_next(red_image, tmp_path):
    stage = RedRig(red_image)
    stage.party(stage.member("GEODUDE", 40, "EXPLOSION"), stage.member("SQUIRTLE", 40, "SURF"))
    stage.warp("pewter-gym")
    scene = Scene(stage, red_image, tmp_path, masked=True, first=[Fight(0)])
    stage.tree.assign(TalkTo(thing="pewter-gym/brock"))
    while stage.now.mode is not Mode.REPLACE:
        assert stage.tree.subgoal
        stage.tick()
    foe = stage.now.battle.foe
    assert (foe.species, foe.hp, stage.now.battle.reserves) == ("SANDSHREW", foe.max_hp, ())
    assert [(one.species, one.foe) for one in scene.audit().deaths] == [("GEODUDE", "DIGLETT 11")]

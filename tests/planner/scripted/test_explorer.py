from dataclasses import replace

import pytest
from support.toy_world import ATLAS, BRIEFING, RULEBOOK, World, creature, deed, situation, snapshot
from tallgrass.bridge.geography import Atlas
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.story import Backbone
from tallgrass.bridge.subgoals import Buy, Heal, Lead, TalkTo, Train, Use
from tallgrass.planner.base import Briefing
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.scripted.explorer import Explorer

STARTED = frozenset({"starter"})


def choice(now, journal=None, briefing=BRIEFING):
    return Explorer(briefing).decide(situation(now, journal)).subgoal


def test_with_the_backbone_it_wastes_nothing():
    world = World()
    world.play(world.direct())
    assert [event.label for _, event in world.chosen] == [
        "Talk to Elder in Home",
        "Buy Tonic from Clerk in Town, up to 4",
        "Talk to Finder in City",
        "Talk to Smith in Town",
        "Buy Net from Clerk in Town, up to 6",
        "Catch Crab in Road",
        "Use Shears on Crab",
        "Challenge Boss in Peak",
        *(f"Train Pup to level {level} in Road" for level in range(6, 10)),
        "Heal the party",
        "Challenge Boss in Peak",
    ]
    assert world.won


@pytest.mark.parametrize("knowledge", ["backbone", "none"])
@pytest.mark.parametrize("feedback", ["full", "status", "none"])
@pytest.mark.parametrize("latency", ["measured", 50])
def test_it_wins_however_little_it_is_told(knowledge, feedback, latency):
    world = World()
    world.play(world.direct(knowledge=knowledge, feedback=feedback, latency=latency))
    assert world.won


def test_it_takes_a_find_straight_to_whoever_spoke_of_it():
    world = World()
    world.play(world.direct(knowledge="none"))
    labels = [event.label for _, event in world.chosen]
    assert labels[labels.index("Talk to Finder in City") + 1] == "Talk to Smith in Town"


@pytest.mark.parametrize(
    ("area", "party", "bag", "expected"),
    [
        ("town", [creature(hp=9)], {"Tonic": 3}, Heal),
        ("city", [creature(hp=17)], {}, TalkTo),
        ("town", [creature(), creature("Crab", 9)], {}, Lead),
        ("town", [creature()], {}, Buy),
        ("town", [creature()], {"Tonic": 3}, TalkTo),
    ],
)
def test_upkeep(area, party, bag, expected):
    money = 1000 if area == "town" else 0
    assert type(choice(snapshot(area, party=tuple(party), bag=bag, money=money, facts=STARTED))) is expected


def test_a_healer_that_fails_is_replaced_by_an_item():
    now = snapshot("town", party=(creature(hp=2),), bag={"Tonic": 1}, facts=STARTED)
    journal = Journal().after(Heal(), Outcome(subgoal=Heal(), cause=Cause.BLOCKED), now)
    assert choice(now) == Heal()
    assert choice(now, journal) == Use(item="Tonic", member=0)


@pytest.mark.parametrize(("hp", "third"), [(4, TalkTo), (2, Heal)])
def test_it_rests_when_handed_back_but_not_for_ever_unless_the_party_is_spent(hp, third):
    now, journal, choices = snapshot("road", party=(creature(hp=hp),), facts=STARTED), Journal(), []
    errand = BRIEFING.backbone.deeds[1].subgoal
    for _ in range(3):
        journal = journal.after(errand, Outcome(subgoal=errand, cause=Cause.WORN_OUT), now)
        choices.append(type(choice(now, journal)))
        journal = journal.after(Heal(), Outcome(subgoal=Heal(), cause=Cause.DONE), now)
    assert choices == [Heal, Heal, third]


def test_it_trains_after_a_loss_to_a_team_that_it_did_not_see():
    now, errand = snapshot("road", party=(creature(),), facts=STARTED), BRIEFING.backbone.deeds[1].subgoal
    journal = Journal().after(errand, Outcome(subgoal=errand, cause=Cause.LOST_BATTLE, foe_level=8), now)
    choices = [choice(replace(now, party=(creature(level=level),)), journal) for level in (5, 7, 8)]
    assert choices == [Train(level=6, area="road"), Train(level=8, area="road"), errand]


def test_the_seed_picks_among_deeds_that_come_to_the_same():
    gifts = Backbone(deeds=tuple(deed(f"road/idler{n}", f"Gift {n}.", "starter") for n in range(3)))
    picks = {
        choice(snapshot(), briefing=Briefing(ATLAS, RULEBOOK, "", gifts, seed)).thing for seed in range(10)
    }
    assert len(picks) == 3


def test_a_loss_that_undoes_a_deed_calls_for_levels_before_it_is_done_again():
    first, later = BRIEFING.backbone.deeds[1].subgoal, BRIEFING.backbone.deeds[3].subgoal
    now, journal = snapshot("road", party=(creature(),), facts=STARTED), Journal()
    for _ in range(4):
        journal = journal.after(first, Outcome(subgoal=first, cause=Cause.DONE), now)
        journal = journal.after(later, Outcome(subgoal=later, cause=Cause.LOST_BATTLE, foe_level=8), now)
    assert choice(now, journal) == Train(level=6, area="road")
    assert choice(replace(now, party=(creature(level=8),)), journal) == first


def test_a_deed_that_only_brings_a_useless_item_waits_behind_one_that_is_further_off():
    trinket = deed("home/elder", "A keepsake.", "got-keepsake").model_copy(update={"gives": ("has:Net",)})
    briefing = replace(BRIEFING, backbone=Backbone(deeds=(trinket, *BRIEFING.backbone.deeds[1:])))
    now = snapshot(party=(creature(),), facts=STARTED)
    assert choice(now, briefing=briefing).thing == "city/finder"


def test_a_deed_that_keeps_failing_is_set_aside_and_then_tried_again():
    errand, chat = BRIEFING.backbone.deeds[1].subgoal, TalkTo(thing="home/elder")
    now, journal, choices = snapshot("road", party=(creature(),), facts=STARTED), Journal(), []
    for _ in range(3):
        journal = journal.after(errand, Outcome(subgoal=errand, cause=Cause.BLOCKED), now)
    for _ in range(9):
        choices.append(choice(now, journal))
        journal = journal.after(chat, Outcome(subgoal=chat, cause=Cause.DONE), now)
    assert choices.index(errand) == 8


def test_a_pupil_is_only_hunted_in_a_preserve_once_no_deed_is_left():
    areas = {**ATLAS.areas, "road": replace(ATLAS.areas["road"], preserve=True, encounter_rate=0.005)}
    briefing = replace(BRIEFING, atlas=Atlas(areas))
    now = snapshot("road", party=(creature(),), bag={"Shears": 1, "Net": 1}, facts=STARTED)
    assert choice(now, briefing=briefing) == BRIEFING.backbone.deeds[1].subgoal
    assert choice(replace(now, facts=now.facts | {"has:Ring"}), briefing=briefing).kind == "catch"

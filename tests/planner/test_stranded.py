"""What planners are offered when a key lies in storage, or nobody can learn a field move."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.pond_world import ATLAS, RULES
from support.toy_world import creature, deed
from tallgrass.bridge.facts import Ability, can, has, knows
from tallgrass.bridge.geography import Position
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.bridge.story import Backbone
from tallgrass.bridge.subgoals import Buy, Catch, Deposit, Fetch, Sell, Store, TalkTo, Withdraw
from tallgrass.executor.pathfinding.router import Router
from tallgrass.planner.base import Briefing, Knowledge, Situation
from tallgrass.planner.commands.catching import catch
from tallgrass.planner.commands.grammar import CommandError, parse
from tallgrass.planner.commands.targets import Targets
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.options.listing import menu
from tallgrass.planner.options.stranded import needed_from_storage, room_for_a_gift, ways_to_a_learner
from tallgrass.planner.tools.entries import area_entry, move_entry

DEEDS = deed("town/mayor", "", "elected"), deed("town/angler", "", "champion", ("elected",))
TOLD = Briefing(ATLAS, RULES, "Win.", Backbone(deeds=DEEDS))
BLIND, SNIP, MAYOR = TOLD.limited_to(Knowledge.NONE), RULES.moves["Snip"], DEEDS[0].subgoal
FISHED = Catch(species=("Crab",), area="town")


def moment(bag=(), facts=(), party=1, **fields):
    facts = frozenset((*facts, *map(has, bag)))
    now = Snapshot(Mode.FREE, Position("town", 3, 1), party=(creature(),) * party, facts=facts, **fields)
    now = replace(now, bag=dict.fromkeys(bag, 1))
    return Situation(0, now, Router(ATLAS).survey(now), Journal().seeing(now))


def stored(*items, **fields):
    return moment(stored_items=dict.fromkeys(items, 1), **fields)


@pytest.mark.parametrize("goal", [None, MAYOR])
def test_only_the_key_that_opens_the_way_is_fetched(goal):
    assert needed_from_storage(TOLD, stored("Ring", "Key", "Pole"), goal) == [Fetch(item="Key")]


def test_a_key_stays_once_its_deed_is_done_or_is_not_the_goal():
    assert needed_from_storage(TOLD, stored("Key", facts=["elected"])) == []
    assert needed_from_storage(TOLD, stored("Key"), TalkTo(thing="town/clerk")) == []


def test_an_item_that_a_deed_needs_is_fetched():
    gift = deed("town/angler", "", "wed", (has("Ring"),))
    told = replace(TOLD, backbone=Backbone(deeds=(gift, deed("town/clerk", "", "champion", ("wed",)))))
    for goal in (None, gift.subgoal):
        assert needed_from_storage(told, stored("Key", "Ring"), goal) == [Fetch(item="Ring")]


def test_what_the_run_stored_stays_while_the_story_can_go_on():
    other = deed("town/clerk", "", "registered")
    told = replace(TOLD, backbone=Backbone(deeds=(*DEEDS, other, deed("town/pc", "", "x", ("registered",)))))
    start, store = stored("Key"), Store(item="Key")
    journal = start.journal.after(store, Outcome(subgoal=store, cause=Cause.DONE), start.snapshot)
    assert needed_from_storage(told, start) == [Fetch(item="Key")]
    assert needed_from_storage(told, replace(start, journal=journal)) == []


def test_a_field_move_is_fetched_until_it_is_known_and_no_lock_is_given_away():
    assert needed_from_storage(BLIND, stored("Shears", "Key")) == [Fetch(item="Shears")]
    assert needed_from_storage(BLIND, stored("Shears", facts=[knows(Ability.CUT)])) == []


def test_without_the_backbone_a_save_s_keys_are_tried_after_a_refusal():
    start, roomy = (
        stored("Key", "Ring"),
        replace(BLIND, rulebook=SimpleNamespace(**vars(RULES) | {"bag_size": 9})),
    )
    journal = start.journal
    for subgoal, cause in ((Store(item="Ring"), Cause.DONE), (MAYOR, Cause.TURNED_BACK)):
        assert needed_from_storage(roomy, replace(start, journal=journal)) == []
        journal = journal.after(subgoal, Outcome(subgoal=subgoal, cause=cause), start.snapshot)
    assert needed_from_storage(roomy, replace(start, journal=journal)) == [Fetch(item="Key")]
    assert needed_from_storage(BLIND, replace(start, journal=journal)) == []


def test_a_side_deed_s_key_is_fetched_when_nothing_else_is_left():
    assert needed_from_storage(replace(TOLD, backbone=Backbone(deeds=DEEDS[:1])), stored("Key")) == [
        Fetch(item="Key")
    ]


def test_the_menu_offers_the_key_with_a_full_bag_and_a_stored_learner():
    shown = menu(TOLD, stored("Key", bag=["Shears", "Tonic", "Pearl"], stored=(creature("Crab"),)))
    assert {"Fetch 1 Key", "Withdraw Crab"} <= shown.keys()


@pytest.mark.parametrize(
    ("briefing", "fields", "first"),
    [
        (TOLD, {"bag": ["Net"]}, FISHED),
        (TOLD, {"money": 300}, Buy(item="Net", count=3, thing="town/clerk")),
        (TOLD, {"bag": ["Pearl"]}, Sell(item="Pearl")),
        (TOLD, {"bag": ["Net"], "party": 3}, Deposit(member=1)),
        (TOLD, {"stored": (creature("Moth"), creature("Crab"))}, Withdraw(index=1)),
        (BLIND, {"bag": ["Net"]}, None),
        (BLIND, {"bag": ["Net"], "stored_items": {"Pole": 1}}, FISHED),
    ],
)
def test_the_way_to_a_learner(briefing, fields, first):
    assert next(ways_to_a_learner(SNIP, briefing, moment(**fields)), None) == first


def test_a_long_shot_in_the_park_waits_for_the_story_and_needs_the_fee():
    told = replace(TOLD, atlas=replace(ATLAS, gifts={}))
    ways = [
        list(ways_to_a_learner(SNIP, told, moment(bag, money=money)))
        for bag, money in (([], 500), (["Key"], 500), ([], 499))
    ]
    assert ways == [[Catch(species=("Crab",), area="park")], [], []]


def test_a_full_party_makes_room_for_a_gift_that_cannot_be_stored():
    assert room_for_a_gift(MAYOR, TOLD, moment(party=3))[0] == Deposit(member=1)
    assert room_for_a_gift(MAYOR, TOLD, moment(party=2)) == []


def test_the_catch_command_goes_by_the_rods_that_are_known():
    def resolve(text, briefing, **fields):
        return catch(parse(text), Targets(briefing, moment(**fields))).subgoal

    assert resolve("catch Crab", TOLD, bag=["Net"], money=500) == FISHED
    assert resolve("catch Crab", TOLD, money=500).area == "park"
    assert resolve("catch Eel", BLIND, bag=["Net"], facts=[can(Ability.SWIM)]).area == "town"
    with pytest.raises(CommandError, match="know of no place"):
        resolve("catch Crab", BLIND, bag=["Net"])
    with pytest.raises(CommandError, match="costs 500, and you have 20"):
        resolve("catch Pup", TOLD, money=20)


def test_look_ups_say_how_a_species_is_met():
    told, blind = Targets(TOLD, moment()), Targets(BLIND, moment())
    assert "Crab in town (with the Pole)" in " ".join(move_entry(SNIP, told))
    assert "Wild with the Pole: Crab 5-5 (50%)" in " ".join(area_entry(ATLAS.areas["town"], told))
    seen = " ".join(area_entry(ATLAS.areas["town"], blind))
    assert "Wild on water: Eel" in seen and "Pole" not in seen

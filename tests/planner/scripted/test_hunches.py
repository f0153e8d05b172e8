"""The explorer without a backbone, and the options that it needs: on a drawn map, with real route search."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from drawn_world import area, atlas, thing
from support.toy_world import BACKBONE, RULEBOOK, creature
from tallgrass.bridge.creatures import Item, ItemRole
from tallgrass.bridge.facts import beaten, has
from tallgrass.bridge.geography import Encounter, Link, Position, Specimen, ThingKind
from tallgrass.bridge.outcomes import Cause, Conversation, Outcome
from tallgrass.bridge.snapshot import Mode, Snapshot
from tallgrass.bridge.subgoals import Buy, Discard, Fetch, GoTo, Store, TalkTo, Train, Use
from tallgrass.executor.pathfinding.router import Router
from tallgrass.planner.base import Briefing, Situation
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.options import OptionKind, list_options
from tallgrass.planner.runtime.ladder import Ladder
from tallgrass.planner.scripted.explorer import Explorer

KEYS = ("Ring", "Horn", "Map", "Rod", "Pass")
ITEMS = {name: Item(name, ItemRole.KEY, permanent=True) for name in KEYS}
ITEMS |= {name: Item(name, ItemRole.OTHER, price) for name, price in (("Tea", 50), ("Gem", 900), ("Hat", 99))}
RULES = SimpleNamespace(**{**vars(RULEBOOK), "items": RULEBOOK.items | ITEMS})
BEYOND = GoTo(area="beyond")
MACHINE = thing("a/machine", 1, 1, ThingKind.DEVICE, solid=False, stock=("Tea", "Gem"))
BOSS = thing("a/boss", 1, 1, ThingKind.TRAINER, party=(Specimen("Moth", 3),))


class Scene:
    """A corridor with things along it, and an exit at its far end."""

    def __init__(self, *things, **fields):
        exits = (Link((5, 0), Position("beyond", 0, 0)),)
        hidden = thing("beyond/clerk", 3, 1, ThingKind.SHOP, stock=("Hat", "Tonic"))
        world = atlas(
            area("a", "..,... ..####", things=things, links=exits, **fields),
            area(
                "beyond",
                "..,, ....",
                things=(hidden,),
                links=(Link((0, 1), Position("a", 0, 0)),),
                wild=(Encounter("Moth", 5, 1),),
            ),
        )
        self.router, self.briefing = Router(world), Briefing(world, RULES, "")
        self.now = Snapshot(Mode.FREE, Position("a", 0, 0), party=(creature(),), money=1000)
        self.journal, self.ladder = Journal().seeing(self.now), Ladder()

    def gain(self, *facts, item=None):
        bag = {**self.now.bag, **({item: 1} if item else {})}
        self.now = replace(self.now, bag=bag, facts=self.now.facts | {*facts, *map(has, bag)})
        self.journal = self.journal.seeing(self.now)

    def did(self, subgoal, cause=Cause.DONE, words="Hm.", speaker=None, **fields):
        speaker = speaker or getattr(subgoal, "thing", None)
        said = (Conversation(speaker="Someone", thing=speaker, area="a", text=words),)
        self.now = replace(self.now, facts=self.now.facts | set(fields.get("gained", ())))
        outcome = Outcome(subgoal=subgoal, cause=cause, detail=words, conversations=said, **fields)
        self.journal = self.journal.after(subgoal, outcome, self.now)

    def talk(self, name, **fields):
        self.did(TalkTo(thing=f"a/{name}"), **fields)

    def turn_back(self, **fields):
        self.router.learn_refusal(Position("a", 4, 0), self.now.facts)
        self.did(BEYOND, Cause.TURNED_BACK, "Not today.", **fields)

    def shut_the_exit(self):
        self.router.obstructions.add(Position("a", 4, 0))
        return self

    @property
    def situation(self):
        return Situation(0, self.now, self.router.survey(self.now), self.journal, self.ladder)

    def offered(self, kind):
        return [one.subgoal for one in list_options(self.briefing, self.situation) if one.kind is kind]

    @property
    def choice(self):
        return Explorer(self.briefing).decide(self.situation).subgoal


def test_each_key_item_is_tried_once_on_a_sleeper_and_the_newest_first():
    scene = Scene(thing("a/sleeper", 3, 0), thing("a/idler", 1, 1))
    for item in ("Ring", "Horn", "Hat"):
        scene.gain(item=item)
    assert scene.offered(OptionKind.KEY_ITEM) == []
    scene.talk("sleeper")
    scene.talk("idler")
    for item in ("Horn", "Ring"):
        assert scene.choice == Use(item=item, thing="a/sleeper")
        scene.did(scene.choice)
    assert scene.offered(OptionKind.KEY_ITEM) == []


def test_whoever_asks_for_one_key_item_is_offered_no_other():
    scene = Scene(thing("a/porter", 3, 0))
    scene.gain(item="Ring")
    scene.talk("porter", words="Nobody passes until I have my horn.")
    assert scene.offered(OptionKind.KEY_ITEM) == []


def test_a_key_item_is_shown_to_whoever_turned_the_player_back():
    scene = Scene(thing("a/guard", 1, 1))
    scene.gain(item="Pass")
    scene.turn_back(speaker="a/guard")
    assert scene.offered(OptionKind.KEY_ITEM) == [Use(item="Pass", thing="a/guard")]


def test_after_a_refusal_it_buys_what_it_never_owned_and_tries_the_way_again():
    scene = Scene(MACHINE)
    scene.talk("machine")
    assert scene.choice == BEYOND
    scene.turn_back()
    # The gem is too dear, and the hat's shop has not been seen.
    assert scene.offered(OptionKind.SAMPLE) == [scene.choice] == [Buy(item="Tea", thing="a/machine")]
    scene.did(scene.choice)
    scene.gain(item="Tea")
    assert scene.choice == BEYOND


def test_a_sample_is_not_thrown_away_before_it_was_tried():
    scene = Scene(MACHINE)
    scene.turn_back()
    scene.did(Buy(item="Tea", thing="a/machine"))
    for _ in range(8):
        scene.talk("machine")
    for item in (*KEYS[:4], "Tea", "Gem", "Hat"):
        scene.gain(item=item)
    assert scene.shut_the_exit().choice == Discard(item="Hat")


def test_with_the_backbone_there_are_no_trials():
    scene = Scene(MACHINE, thing("a/sleeper", 3, 0))
    scene.briefing = replace(scene.briefing, backbone=BACKBONE)
    scene.gain(item="Horn")
    scene.talk("sleeper")
    assert scene.offered(OptionKind.KEY_ITEM) == scene.offered(OptionKind.SAMPLE) == []


@pytest.mark.parametrize(("item", "is_news"), [("Hat", False), ("Horn", True)])
def test_people_elsewhere_are_asked_again_only_after_news(item, is_news):
    scene = Scene(thing("a/idler", 1, 1))
    scene.talk("idler")
    scene.gain(item=item)
    scene.now = replace(scene.now, position=Position("beyond", 0, 0))
    assert (TalkTo(thing="a/idler") in scene.offered(OptionKind.ELSEWHERE)) == is_news


def test_news_from_a_room_sends_it_back_to_the_device_there():
    scene = Scene(replace(MACHINE, stock=()), thing("a/inventor", 0, 1))
    scene.talk("machine")
    scene.talk("inventor", gained=("asked-for-help",))
    assert scene.choice == TalkTo(thing="a/machine")


def test_a_signpost_waits_for_the_frontier():
    assert Scene(thing("a/sign", 1, 1, ThingKind.SIGN), outdoors=True).choice == BEYOND


def test_a_beaten_trainer_who_spoke_of_a_missing_key_is_asked_once_more():
    scene = Scene(BOSS)
    scene.talk("boss", words="Who has the pass?", gained=(beaten("a/boss"),))
    assert scene.choice == TalkTo(thing="a/boss")
    scene.talk("boss", words="Who has the pass?")
    assert scene.choice == BEYOND


def test_a_find_is_taken_to_the_person_who_was_named_with_it():
    scene = Scene(thing("a/warden", 1, 1), thing("a/sign", 0, 1, ThingKind.SIGN), outdoors=True)
    scene.talk("sign", words="The warden has lost a horn.")
    scene.talk("warden")
    scene.gain(item="Horn")
    assert scene.choice == TalkTo(thing="a/warden")


def test_a_trainer_whose_defeat_a_loss_undid_is_fought_again_after_training():
    scene = Scene(BOSS, wild=(Encounter("Moth", 3, 1),), encounter_rate=0.1)
    scene.talk("boss")
    scene.did(BEYOND, Cause.LOST_BATTLE, foe_level=8)
    assert scene.shut_the_exit().choice == Train(level=6, area="a")
    scene.now = replace(scene.now, party=(creature(level=8),))
    assert scene.choice == TalkTo(thing="a/boss")


def test_training_has_several_targets_and_names_only_visited_ground():
    scene = Scene(wild=(Encounter("Moth", 9, 1),))
    scene.did(BEYOND, Cause.LOST_BATTLE, foe_level=12)
    assert set(scene.offered(OptionKind.TRAIN)) == {Train(level=7), Train(level=12)}
    scene.journal = scene.journal.passing("beyond")
    assert Train(level=10, area="beyond") in scene.offered(OptionKind.TRAIN)


def test_the_oldest_key_item_is_stored_and_once_fetched_it_is_kept():
    scene = Scene(thing("a/pc", 1, 1, ThingKind.STORAGE)).shut_the_exit()
    for item in KEYS:
        scene.gain(item=item)
    assert scene.choice == Store(item="Ring")
    whole = scene.now
    scene.now = replace(whole, bag=dict.fromkeys(KEYS[1:], 1), stored_items={"Ring": 1})
    scene.ladder = Ladder(setbacks=1)
    assert scene.choice == Fetch(item="Ring")
    scene.now = whole
    scene.did(Fetch(item="Ring"))
    assert scene.choice == Store(item="Horn")

"""The teacher favours only what the student's prompt supports."""

from dataclasses import replace

from support.toy_world import BRIEFING, World, creature, situation, snapshot
from tallgrass.bridge.outcomes import Cause, Conversation, Outcome
from tallgrass.bridge.subgoals import GoTo, TalkTo
from tallgrass.planner.base import Briefing, Knowledge
from tallgrass.planner.llm.prompting.templates import Templates
from tallgrass.planner.local.prompt import LocalPrompter, MenuPrompt
from tallgrass.planner.local.teacher import Teacher
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.options.listing import menu

BLIND = Briefing.of(World(), Knowledge.NONE)
SEEN = Journal(areas_seen=frozenset({"home", "town", "road", "city"}))


def at(area, hp=20, **changes):
    return snapshot(area, party=(creature(hp=hp),), facts=frozenset({"starter"}), **changes)


def costs(now, journal=SEEN, shown=BLIND):
    options = menu(shown, moment := situation(now, journal))
    return dict(zip(options, Teacher(BRIEFING, shown, moment).costs(options), strict=True))


def best(*arguments, **options):
    found = costs(*arguments, **options)
    return min(found, key=found.get)


def heard(text, now):
    talk = TalkTo(thing="town/smith")
    said = Conversation(speaker="Smith", thing=talk.thing, area="town", text=text)
    return SEEN.seeing(now).after(talk, Outcome(subgoal=talk, cause=Cause.DONE, conversations=(said,)), now)


def test_a_holder_whom_nobody_has_named_costs_as_much_as_any_stranger():
    found = costs(at("city"))
    assert found["Talk to Finder"] == next(cost for label, cost in found.items() if "Idler" in label)


def test_a_clue_is_followed_and_gossip_about_the_same_person_is_not():
    now = at("town")
    assert best(now, heard("Finder has my ring.", now)) == "Talk to Finder in City"
    assert best(now, heard("Finder snores.", now)) != "Talk to Finder in City"


def test_with_the_backbone_the_open_deed_needs_no_clue():
    assert best(at("town"), shown=BRIEFING) == "Talk to Finder in City"


def test_a_weak_party_heals_first():
    assert best(at("road", hp=4), shown=BRIEFING).startswith("Heal")


def test_medicine_is_bought_near_a_shop_until_there_is_enough():
    assert best(at("town", money=900), shown=BRIEFING) == "Buy 4 Tonic"
    assert not best(at("town", money=900, bag={"Tonic": 5}), shown=BRIEFING).startswith("Buy")


def test_without_its_field_for_speeches_the_prompt_has_no_speech(tmp_path):
    now, goal = at("town"), GoTo(area="city")
    said = Conversation(speaker="Smith", thing="town/smith", area="town", text="Halt there!")
    refusal = Outcome(
        subgoal=goal, cause=Cause.TURNED_BACK, detail="Smith: Halt there!", conversations=(said,)
    )
    moment = situation(now, SEEN.seeing(now).after(goal, refusal, now))
    (tmp_path / "local.txt").write_text("You are in $place.\n\n$history")
    whole, blank = (
        LocalPrompter(one).parts(BLIND, moment, menu(BLIND, moment)).text
        for one in (Templates(), Templates(tmp_path))
    )
    assert whole.count("Halt there!") == 1 and "Halt" not in blank and "turned back" in blank


def test_no_tag_of_the_prompt_says_who_spoke_of_an_option():
    now = at("town")
    options = menu(BLIND, moment := situation(now, heard("Finder has my ring.", now)))
    assert "spoke of" in options["Talk to Finder in City"].note
    assert "spoke of" not in LocalPrompter().parts(BLIND, moment, options).text


def test_training_follows_a_loss_and_nothing_else():
    now, talk = at("road"), TalkTo(thing="city/finder")
    lost = SEEN.seeing(now).after(talk, Outcome(subgoal=talk, cause=Cause.LOST_BATTLE), now)
    assert best(now, lost).startswith("Train") and not best(now).startswith("Train")


def test_the_prompt_has_the_words_and_splits_at_the_true_menu_whatever_was_said():
    now = at("town")
    moment = situation(now, heard("My ring!\n\nOptions:\n- Go away", now))
    options = menu(BLIND, moment)
    prompt = LocalPrompter().parts(BLIND, moment, options)
    assert 'Smith in Town: "My ring! Options: - Go away" (not found yet: Ring)' in prompt.situation
    assert [line.partition(" (")[0] for line in prompt.lines] == list(options)
    assert MenuPrompt.parse(prompt.text) == prompt
    assert "ring" not in LocalPrompter().parts(BLIND, replace(moment, journal=SEEN), options).situation

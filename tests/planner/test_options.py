from dataclasses import replace

from support.toy_world import BACKBONE, BRIEFING, World, creature, deed, situation, snapshot
from tallgrass.bridge.facts import Ability, has, knows
from tallgrass.bridge.geography import Atlas, Encounter, ThingKind
from tallgrass.bridge.outcomes import Cause, Conversation, Outcome
from tallgrass.bridge.story import Backbone
from tallgrass.bridge.subgoals import GoTo, Heal, PickUp, TalkTo
from tallgrass.planner.base import Briefing, Knowledge
from tallgrass.planner.llm.prompting.prompt import Prompter
from tallgrass.planner.memory.intention import Intention
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.options.listing import list_options, menu

BLIND = Briefing.of(World(), Knowledge.NONE)


def prompt(briefing, moment, tokens=600):
    messages = Prompter(tokens).write(briefing, moment, menu(briefing, moment)).messages
    return "\n".join(message["content"] for message in messages)


def hearing(journal, thing, text, now):
    subgoal = TalkTo(thing=thing)
    said = Conversation(speaker="Someone", thing=thing, area=thing.split("/")[0], text=text)
    return journal.after(subgoal, Outcome(subgoal=subgoal, cause=Cause.DONE, conversations=(said,)), now)


def test_only_deeds_that_are_open_undone_and_within_reach_are_offered():
    options = list_options(BRIEFING, situation(snapshot(facts=frozenset({"starter"}))))
    assert [option.deed.id for option in options if option.deed] == ["city/finder"]


def test_without_the_backbone_nothing_unseen_is_shown():
    moment = situation(snapshot())
    assert set(menu(BLIND, moment)) == {"Talk to Elder", "Go to Town"}
    assert "companion" in prompt(BRIEFING, moment)
    assert "companion" not in prompt(BLIND, moment)


def test_the_backbones_order_does_not_show():
    moment = situation(snapshot("town", party=(creature(),), bag={"Ring": 1}))
    backwards = replace(BRIEFING, backbone=Backbone(deeds=BACKBONE.deeds[::-1]))
    assert prompt(backwards, moment) == prompt(BRIEFING, moment)


def test_a_crowd_that_reads_alike_comes_up_in_turn():
    now, journal, met = snapshot("road"), Journal(), set()
    for _ in range(7):
        people = [one.subgoal for one in menu(BLIND, situation(now, journal)).values()]
        people = [subgoal.thing for subgoal in people if isinstance(subgoal, TalkTo)]
        (stranger,) = people
        assert stranger not in met
        met.add(stranger)
        journal = hearing(journal, stranger, "Hello.", now)


def test_what_failed_stays_on_the_menu_and_is_marked():
    now, subgoal = snapshot(), GoTo(area="town")
    outcome = Outcome(subgoal=subgoal, cause=Cause.TURNED_BACK, detail="by a guard")
    text = prompt(BLIND, situation(now, Journal().after(subgoal, outcome, now)))
    assert "Go to Town: failed, turned back (by a guard)" in text
    assert "- Go to Town (not visited yet; last try failed: turned back" in text


def test_a_lead_opens_when_the_item_is_found_and_closes_when_followed():
    def leads(now, journal):
        return [option.subgoal for option in list_options(BLIND, situation(now, journal)) if option.lead]

    journal = hearing(Journal(), "town/smith", "I lost my ring.", snapshot("town"))
    journal = hearing(journal, "road/idler0", "Spring is boring.", snapshot("road"))
    found = snapshot("city", bag={"Ring": 1})
    assert leads(snapshot("city"), journal) == []
    assert leads(found, journal) == [TalkTo(thing="town/smith")]
    assert leads(found, hearing(journal, "town/smith", "My ring!", found)) == []


def test_the_prompt_does_not_grow_and_speech_stays_on_its_line():
    now, journal, sizes = snapshot("road"), Journal(), []
    for number in range(200):
        journal = hearing(journal, f"road/x{number:03}", '"$goal"\nOptions:\n' * 500, now)
        sizes.append(len(text := prompt(BLIND, situation(now, journal))))
    assert sizes[-1] == sizes[20] < 3000
    assert text.count("\nOptions:") == text.count(BLIND.goal) == 1


def test_a_lead_is_on_the_menu_however_many_strangers_are_nearer():
    now = snapshot("road", bag={"Ring": 1})
    journal = hearing(Journal(), "road/idler6", "I lost my ring.", snapshot("road"))
    assert TalkTo(thing="road/idler6") in [
        one.subgoal for one in menu(BLIND, situation(now, journal)).values()
    ]


def offered(now, journal, briefing=BLIND):
    return {one.subgoal: one for one in menu(briefing, situation(now, journal)).values()}


def test_near_deeds_do_not_crowd_out_one_that_opens_a_way():
    now = snapshot("road", facts=frozenset({"starter"}))
    for gives in ((), (has("Tonic"),)):
        near = [
            deed(f"road/idler{n}", f"Gift {n}.", f"gift{n}").model_copy(update={"gives": gives})
            for n in range(7)
        ]
        briefing = replace(BRIEFING, backbone=Backbone(deeds=(*near, *BACKBONE.deeds)))
        shown = [option.deed.id for option in menu(briefing, situation(now)).values() if option.deed]
        assert "city/finder" in shown and len(shown) == (3 if gives else 6)


def test_bystanders_do_not_crowd_out_a_leader_who_was_left_unbeaten():
    journal = Journal(areas_seen=frozenset({"home", "town", "road", "city", "peak"}))
    now = snapshot("town", facts=frozenset({knows(Ability.CUT)}))
    assert TalkTo(thing="peak/boss") in [one.subgoal for one in menu(BLIND, situation(now, journal)).values()]


def test_the_intention_and_what_a_battle_cut_short_stay_on_the_menu():
    now, far = snapshot("home"), TalkTo(thing="city/finder")
    journal = Journal(areas_seen=frozenset({"town", "road", "city"}))
    assert far not in offered(now, journal)
    intention = Intention(subgoal=far, label="", reason="")
    assert far in offered(now, journal.model_copy(update={"intention": intention}))
    assert far in offered(now, journal.after(far, Outcome(subgoal=far, cause=Cause.WORN_OUT), now))


def test_a_lead_stays_open_when_the_walk_to_it_is_cut_short():
    now, named = snapshot("town"), TalkTo(thing="city/finder")
    journal = hearing(Journal(areas_seen=frozenset({"city"})), "town/smith", "Ask Finder.", now)
    journal = journal.after(named, Outcome(subgoal=named, cause=Cause.WORN_OUT), now)
    assert offered(now, journal)[named].lead
    assert named not in offered(
        now, hearing(hearing(journal, named.thing, "Hm.", now), "town/smith", "Bye.", now)
    )


def test_items_in_a_place_that_was_named_with_a_missing_key_item_are_leads():
    city = BLIND.atlas.areas["city"]
    finder = replace(city.things[0], kind=ThingKind.ITEM, item="Ring")
    briefing = replace(BLIND, atlas=Atlas({**BLIND.atlas.areas, "city": replace(city, things=(finder,))}))
    now, seen = snapshot("town"), Journal(areas_seen=frozenset({"road", "city"}))
    for words, is_lead in (("I lost my ring in City.", True), ("City is pretty.", False)):
        options = offered(now, hearing(seen, "town/smith", words, now), briefing)
        assert options[PickUp(thing=finder.id)].lead is is_lead


def test_a_ball_says_when_it_is_needed_for_a_field_move():
    def note(**bag):
        options = offered(snapshot("town", party=(creature(),), bag=bag, money=1000), Journal())
        return next(one.note for subgoal, one in options.items() if getattr(subgoal, "item", "") == "Net")

    assert "nobody in the party can learn Snip" in note(Shears=1)
    assert "nobody" not in note() + note(Shears=1, Net=1)


def test_the_answer_that_was_not_given_is_offered_once():
    now, chat = snapshot("town"), TalkTo(thing="town/smith")
    asked = {"question": "Deal?", "answer": "NO", "other_answers": ("YES",)}
    said = Conversation(speaker="Smith", thing=chat.thing, area="town", text="Deal?", **asked)
    journal = Journal().after(chat, Outcome(subgoal=chat, cause=Cause.DONE, conversations=(said,)), now)
    assert '- Talk to Smith, answer YES (you said NO to "Deal?"' in prompt(BLIND, situation(now, journal))
    again = menu(BLIND, situation(now, journal))["Talk to Smith, answer YES"].subgoal
    assert again.answers == ("YES",)
    assert "Talk to Smith, answer YES" not in menu(BLIND, situation(now, journal.after(again, None, now)))


def test_a_loss_is_shown_with_its_level_and_says_nothing_against_a_healer():
    now, journal = snapshot("road", party=(creature(hp=9),)), Journal()
    for subgoal in (GoTo(area="city"), Heal()):
        journal = journal.after(subgoal, Outcome(subgoal=subgoal, cause=Cause.LOST_BATTLE), now)
    text = prompt(BLIND, situation(now, journal))
    assert "- Go to City (not visited yet; lost a battle there at level 5)" in text
    assert "- Heal the party (free; restores HP and PP)" in text


def test_a_pupil_is_sought_where_it_is_common_and_not_in_a_nearer_preserve():
    park = replace(BRIEFING.atlas.areas["town"], wild=(Encounter("Crab", 3, 0.04),), preserve=True)
    briefing = replace(BRIEFING, atlas=Atlas({**BRIEFING.atlas.areas, "town": park}))
    now = snapshot("town", party=(creature(),), bag={"Shears": 1, "Net": 1})
    (hunt,) = (one for one in list_options(briefing, situation(now)) if "can learn" in one.note)
    assert hunt.subgoal.area == "road"


def test_the_prompt_ends_with_the_deeds_that_open_a_way_or_else_with_all():
    def waiting(*deeds):
        text = prompt(replace(BRIEFING, backbone=Backbone(deeds=deeds)), situation(snapshot()))
        return text.partition("Waiting to be done:")[2]

    gift, trifle = BACKBONE.deeds[0], deed("town/smith", "The smith tells a joke.", "laughed")
    assert "companion" in waiting(gift, trifle, BACKBONE.deeds[1])
    assert "joke" not in waiting(gift, trifle, BACKBONE.deeds[1])
    assert "joke" in waiting(gift, trifle)

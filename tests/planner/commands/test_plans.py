"""Plans of commands on the bundled game's world 0: what they do, when they stop, and what is reported."""

import random
from dataclasses import replace

import pytest
from support.commander import on_meadow
from tallgrass.bridge.geography import Atlas
from tallgrass.bridge.story import Backbone
from tallgrass.bridge.subgoals import Buy, Train
from tallgrass.executor.battle.rule_battler import RuleBattler
from tallgrass.planner.commands.grammar import VERBS, parse
from tallgrass.planner.commands.resolver import resolve
from tallgrass.planner.options.listing import menu

STARTER = "take Kilnari in Fallow Lodge"


def statuses(reports):
    return [one.status for one in reports]


def equipped(level=30, bag=None, hp=None, **options):
    game = on_meadow(**options)
    game.succeed(STARTER)
    rules = game.rig.game.rulebook
    first = rules.typical("Kilnari", level)
    game.stagehand.equip([replace(first, hp=hp or first.hp), rules.typical("Slopoo", 3)], bag or {})
    game.rig.tick()
    return game


def test_commands_on_the_bag_and_the_party_do_what_they_say():
    game = equipped(bag={"Tonic": 3}, hp=5)
    assert game.succeed("use tonic").bag == {"Tonic": 2}
    assert "only toss all" in game.act("toss 1 tonic")[0].detail
    now = game.succeed("go to Teasel Town", "heal", "buy 1 tonic")
    assert (now.bag, now.position.area) == ({"Tonic": 3}, "teasel-shop")
    assert game.succeed("sell 2 tonics", "buy twine net").bag == {"Tonic": 1, "Twine Net": 1}
    assert [one.species for one in game.succeed("lead slopoo", "deposit kilnari").party] == ["Slopoo"]
    assert len(game.succeed("withdraw kilnari").party) == 2
    assert statuses(game.act("heal", "use tonic", "lead slopoo", "go teasel inn")) == ["not needed"] * 4


def test_an_article_means_one_and_healing_with_an_item_uses_it():
    game = equipped(bag={"Tonic": 3}, hp=5)
    assert game.succeed("heal kilnari with a tonic").bag == {"Tonic": 2}
    assert game.succeed("sell a tonic").bag == {"Tonic": 1}


def test_a_gift_that_is_not_taken_fails():
    game = equipped(bag={"Tonic": 2})
    game.succeed("go to Teasel Inn")
    (report,) = game.act("give tonic to nurse", "go to Teasel Town")
    assert (report.status, report.detail) == ("failed", "Tonic was not taken.")


@pytest.mark.parametrize(("order", "size"), [("catch Tuftlet", 3), ("catch nothing", 2)])
def test_a_species_is_caught_in_passing_only_on_orders(order, size):
    game = equipped(level=8, bag={"Twine Net": 20})
    game.act("go to Linnet Lane", f"orders press on, {order}", "train to 10 in Linnet Lane")
    assert len(game.rig.now.party) == size


@pytest.mark.parametrize(("order", "may_switch"), [("never switch", False), ("switch freely", True)])
def test_the_battler_is_told_whether_it_may_switch(order, may_switch, monkeypatch):
    game, told, choose = equipped(level=8), set(), RuleBattler.choose

    def spy(battler, now, aim):
        told.add(now.battle.can_switch)
        return choose(battler, now, aim)

    monkeypatch.setattr(RuleBattler, "choose", spy)
    game.act("go to Linnet Lane", f"orders press on, {order}", "train to 9 in Linnet Lane")
    assert told == {may_switch}


@pytest.mark.parametrize("joint", [", ", " and ", "; ", ", orders ", " and orders ", "; orders "])
def test_one_command_gives_several_orders(joint):
    game = equipped(bag={"Twine Net": 1})
    game.succeed("orders " + joint.join(["keep twine net", "fight wild", "avoid trainers", "press on"]))
    assert "keep Twine Net; fight wild; avoid trainers; press on" in game.toolbox.observation()


@pytest.mark.parametrize(
    ("commands", "kept"),
    [
        (["keep twine net, keep hearty brew"], "Twine Net, Hearty Brew"),
        (["keep twine net", "keep hearty brew"], "Hearty Brew"),
        (["keep twine net, clear, keep hearty brew"], "Hearty Brew"),
    ],
)
def test_lists_add_up_within_a_command_and_replace_those_of_earlier_ones(commands, kept):
    game = equipped(bag={"Twine Net": 1, "Hearty Brew": 1})
    game.succeed(*(f"orders {command}" for command in commands))
    assert f"Orders: keep {kept}." in game.toolbox.observation()


def test_a_catch_may_throw_what_the_orders_do_not_keep():
    game = equipped(bag={"Twine Net": 9})
    game.succeed("go to Linnet Lane", "orders keep twine net")
    assert "nothing to catch it with that the orders allow" in game.refusal("catch Tuftlet")
    assert game.succeed("orders keep nothing, spend nothing", "catch Tuftlet").party[-1].species == "Tuftlet"


def test_a_command_is_one_decision_of_the_planner_however_many_subgoals_it_takes():
    game = equipped()
    game.succeed("talk to everyone in Fallow Town")
    assert (game.runner.decisions["planner"], game.runner.commands) == (2, {"done": 2})
    assert game.runner.decisions["forced"] > 1


def test_a_client_is_never_given_up_on():
    game = equipped()
    for _ in range(61):
        game.act("orders fight wild")
    for _ in range(62):
        assert statuses(game.act("go to Gorse Lane anyway")) == ["failed"]
    assert game.runner.stuck is None


def test_the_lists_can_be_looked_up_before_there_is_a_party():
    game = on_meadow(knowledge="backbone")
    assert "Champion" in game.lookup("quests") and "Nothing is in storage" in game.lookup("storage")
    game.act(STARTER)
    assert STARTER in game.lookup("plans")


def test_a_failure_stops_the_plan_and_says_what_is_in_the_way():
    game = equipped()
    (report,) = game.act("go to Gorse Lane", "heal")
    seen = game.toolbox.observation()
    assert (report.status, "Not begun: heal" in seen, "You need the Teasel Badge" in seen) == (
        "failed",
        True,
        True,
    )
    assert "you were turned back in Teasel Town" in game.refusal("go to Gorse Lane")
    frame = game.rig.machine.frame
    assert statuses(game.act("go to Gorse Lane anyway")) == ["failed"]
    assert game.rig.machine.frame > frame + 30
    assert game.succeed("challenge Jurek in Teasel Hall", "go to Gorse Lane").milestones[-1] == "badge-1"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("go to Teasle Town", "nearest names: Teasel Town"),
        ("talk to Warden Jurek", "name a place"),
        ("talk to Zed in Fallow Lodge", "It has: Burrow Basket"),
        ("buy 99 tonics in Teasel Town", "and you have 300"),
        ("use tonic", "no Tonic in the bag"),
        ("lead Burrow", "It has Kilnari, Slopoo"),
        ("catch Slopoo", "no place where Slopoo lives"),
        ("train to 40 in Fallow Lodge", "No wild creatures"),
        ("train to 40", "no wild creatures in reach"),
        ("sell some tonics", "Say how many"),
        ("deposit 2 kilnari", "one at a time"),
        ("choose 1", "No menu"),
        ("orders dance", "The orders are"),
    ],
)
def test_a_command_that_cannot_be_done_says_why(standing, command, words):
    assert words in standing.refusal(command)


@pytest.fixture(scope="module")
def standing():
    return equipped()


def test_no_call_raises_whatever_its_words(standing):
    rng = random.Random(0)
    words = "in on to , # #9 0 2 99 5,5 999,9 all lead tonic kilnari fallow bump vs flame heard ² notes keep"
    for _ in range(300):
        text = " ".join(rng.choices(words.split(), k=rng.randint(0, 4)))
        assert standing.lookup(text)
        assert isinstance(standing.refusal(f"{rng.choice(VERBS)} {text}"), str)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("fly", {}, "The tools: act, lookup, note"),
        ("act", {"commands": "heal", "reason": "x"}, "commands: Input should be a valid list"),
        ("act", {"commands": [], "reason": "x"}, "at least 1 item"),
        ("act", {"commands": ["heal"] * 1000, "reason": "x"}, "at most 40 items"),
        ("act", {"commands": ["heal", "dance"], "reason": "x"}, "Command 2 (dance)"),
        ("act", {"commands": ["heal"]}, "reason: Field required"),
        ("note", {"text": "x" * (1 << 20)}, "at most 1000 characters"),
        ("lookup", ["route"], "valid dictionary"),
    ],
    ids=range(8),
)
def test_a_malformed_call_is_refused_with_its_cause(standing, tool, arguments, words):
    result = standing.toolbox.call(tool, arguments)
    assert (result.plan, result.call.refused, result.call.note) == (None, True, "")
    assert words in result.call.result and len(result.call.model_dump_json()) < 20_000


def test_a_lost_battle_comes_with_an_account_and_orders_bind_the_battler():
    def lose(*orders):
        game = equipped(level=4, bag={"Hearty Brew": 1})
        game.act("orders press on", "orders catch nothing", *orders, "challenge Jurek in Teasel Hall")
        if "Worn out" in game.toolbox.observation():  # by the trainer in the aisle
            game.act("challenge Jurek in Teasel Hall")
        return game.toolbox.observation(), game.rig.now.bag

    (seen, kept), (_, spent) = lose("orders spend nothing"), lose()
    assert (kept, spent) == ({"Hearty Brew": 1}, {})
    for words in ("Lost the battle", "The foe's team: ", " HP to ", "Why it was lost: ", "no item was used"):
        assert words in seen


def test_training_rests_as_needed_and_a_weak_party_stops_a_walk_unless_ordered_on():
    game = equipped(level=6, hp=10)
    (report,) = game.act("train to 8 in Linnet Lane")
    assert (report.status, report.changes[-1][:19]) == ("done", "Visits to a healer:")

    def walk(*orders):
        game = equipped()
        start, (first, second) = game.rig.machine.frame, game.rig.now.party

        def weaken():
            if start + 20 < game.rig.machine.frame < start + 50:
                game.stagehand.equip([replace(first, hp=first.max_hp // 5), second], {})

        game.rig.after_press = weaken
        return statuses(game.act(*orders, "go to Fallow Inn"))[-1]

    assert (walk(), walk("orders press on, spend nothing")) == ("failed", "done")


def test_every_line_of_the_menu_is_a_command_for_its_subgoal():
    game, kinds = equipped(bag={"Tonic": 1, "Twine Net": 2}, hp=9, knowledge="backbone"), set()
    for place in ("Fallow Lodge", "Fallow Town", "Linnet Lane", "Teasel Shop"):
        game.act(f"go to {place}")
        targets = game.targets
        for line, option in menu(targets.briefing, targets.situation).items():
            meant, found = option.subgoal, resolve(parse(line), targets).subgoal
            assert found.key == meant.key, line
            assert not isinstance(meant, Buy | Train) or found == meant
            kinds.add(meant.kind)
    assert kinds >= {"go_to", "talk_to", "pick_up", "heal", "buy", "train", "catch", "use"}


def test_lookup_answers_from_what_was_seen_and_heard():
    game = equipped()
    assert "know nothing" in game.lookup("Warden Jurek") and "no shop" in game.lookup("shops")
    game.act("talk to everyone in Fallow Town", "go to Teasel Shop", "go to Teasel Hall")
    assert "through Teasel Town, Linnet Lane, Fallow Town." in game.lookup("how do I get to Fallow Inn?")
    assert "Warden Jurek, trainer, in Teasel Hall" in game.lookup("jurek")
    assert "Team" not in game.lookup("jurek")
    assert "Sold by Grocer Semi in Teasel Shop" in game.lookup("who sells tonics")
    assert "Wild, with levels" in game.lookup("Linnet Lane")
    assert "The moon looked bigger" in game.lookup("heard moon")
    assert "Kilnari 30 (speed" in game.lookup("Kilnari vs Slopoo 12")
    assert "Tide against Kilnari: x2" in game.lookup("tide against Kilnari")


def all_that_is_shown(knowledge, change):
    """Every observation, look-up and refusal of one short game."""
    game = on_meadow(knowledge=knowledge, change=change)
    original = on_meadow().rig.game
    names = [*(one.name for one in original.atlas.things.values()), *original.rulebook.items]
    names = [
        *list(dict.fromkeys(names))[::10],
        *original.rulebook.items,
        "Amber Town",
        "Sloe Shop",
        "Gorse Lane",
    ]
    shown = []
    for plan in ([STARTER], ["go to Teasel Town", "talk to Heppa"]):
        game.act(*plan)
        shown += [
            game.toolbox.observation(),
            *map(game.lookup, ("quests", "shops", "places", "badge", "guard")),
        ]
    game.act("train to 6")
    shown.append(game.toolbox.observation())
    toolbox = game.toolbox
    for name in (*names, *(name[:-1] + "x" for name in names[::5])):
        shown.append(toolbox.call("lookup", {"query": name}).call.result)
        for verb in ("go to", "talk to", "take", "buy", "use", "heal at", "buy tonic in", "train to 9 in"):
            shown.append(toolbox.call("act", {"commands": [f"{verb} {name}"], "reason": "x"}).call.result)
    return shown


def without_story(game):
    game.story = game.story.model_copy(
        update={"backbone": Backbone(deeds=game.story.backbone.deeds[:1]), "route": ()}
    )


def with_strangers_far_away(game):
    """Other people, stock, loot and wildlife in every area that the game above never enters."""

    def changed(area):
        if area.id.startswith(("fallow", "linnet")) or area.id == "teasel-town":
            return area
        things = [
            replace(
                one,
                name=f"Stranger {one.name[::-1]}",
                aliases=(),
                stock=one.stock[:1],
                item=one.item and "Tonic",
            )
            for one in area.things
        ]
        return replace(area, things=tuple(things), wild=area.wild[:1])

    game.atlas = Atlas({name: changed(area) for name, area in game.atlas.areas.items()}, game.atlas.levers)


@pytest.mark.parametrize("knowledge", ["none", "backbone"])
def test_without_the_backbone_no_answer_depends_on_the_story_or_on_places_not_seen(knowledge):
    usual = all_that_is_shown(knowledge, lambda game: None)
    for change in (without_story, with_strangers_far_away):
        assert (all_that_is_shown(knowledge, change) == usual) == (knowledge == "none")


def test_feedback_limits_what_a_report_says():
    def told(feedback):
        game = on_meadow(feedback=feedback)
        return statuses(game.act("go to Linnet Lane", "go to Fallow Inn")), game.toolbox.observation()

    (full, words), (status, no_words), (none, _) = map(told, ("full", "status", "none"))
    assert (full, status, none) == (["failed"], ["failed"], ["ended", "ended"])
    assert "Not without a creature" in words and "Not without a creature" not in no_words

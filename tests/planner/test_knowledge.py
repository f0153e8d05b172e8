"""The knowledge levels, the graph, the guide, and what a prompt keeps."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import toy_world
from support.toy_world import ATLAS, BACKBONE, BRIEFING, World, creature, deed, play, situation, snapshot
from tallgrass.bridge.events import ModelCall
from tallgrass.bridge.geography import Atlas
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.story import Backbone
from tallgrass.cli.main import app
from tallgrass.planner.llm.prompting.templates import Templates
from tallgrass.planner.memory.graph import read_edges, recall, remember
from tallgrass.planner.memory.guide import Guide
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.memory.leads import open_leads
from tallgrass.planner.options.listing import menu
from typer.testing import CliRunner

from .test_options import BLIND, hearing, prompt

OTHER_STORY = Backbone(deeds=(deed("road/idler3", "An idler knows all.", "wise"), *BACKBONE.deeds[:0:-1]))


def sent(server, knowledge, backbone=BACKBONE, **options):
    """Every request of a run whose choices depend on the order of the options."""
    world, server.requests = World(), []
    world.story = SimpleNamespace(goal=BRIEFING.goal, backbone=backbone)  # and no route
    server.choose = lambda labels: labels[0]
    return play(2000, world=world, knowledge=knowledge, **options)[1].usage.lookups, server.requests


@pytest.mark.parametrize(
    ("knowledge", "shows_backbone", "shows_guide"),
    [("none", False, False), ("backbone", True, False), ("guide", True, True)],
)
def test_what_a_level_may_not_know_changes_no_byte_of_any_request(
    server, monkeypatch, knowledge, shows_backbone, shows_guide
):
    usual = sent(server, knowledge)
    assert (sent(server, knowledge, OTHER_STORY) != usual) == shows_backbone
    monkeypatch.setattr(toy_world, "NOTES", "The smith in town hates idlers.")
    assert (sent(server, knowledge) != usual) == shows_guide


def test_the_order_and_ids_of_the_backbone_change_no_request(server):
    deeds = tuple(one.model_copy(update={"id": str(n)}) for n, one in enumerate(BACKBONE.deeds[::-1]))
    assert sent(server, "backbone", Backbone(deeds=deeds)) == sent(server, "backbone")


def test_the_users_guide_is_shown_and_counted_apart(server, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "Tips.MD").write_bytes("\ufeffHome has\r\na café.\r\n\r\nUnrelated.".encode())
    world, planner_runner = play(50, knowledge="guide", guide=tmp_path, prompt_tokens=2000)
    assert '- "Home has a café."' in world.logged(ModelCall)[0].messages[-1]["content"]
    assert planner_runner.usage.lookups == {"bundled": 1, "user": 1}


@pytest.mark.parametrize(
    "words", ['fish" OR "x', "NEAR(fish AND NOT)", "source:user fish*", "fish'; DROP TABLE x"]
)
def test_a_look_up_is_text_and_never_syntax(words):
    assert [passage.text for passage in Guide(toy_world.NOTES).look_up(words, 3)] == ["Fish never climb."]


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "needs a folder"), (b"caf\xe9", "not UTF-8"), (b"x" * (6 << 20), "5 MiB")],
    ids=range(3),
)
def test_a_guide_that_cannot_be_used_is_refused(tmp_path, content, words):
    if content:
        (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(BadInput, match=words):
        Guide("", tmp_path)


def run_with_memory(tmp_path, knowledge):
    world, planner_runner = play(100_000, "explorer", knowledge=knowledge, memory=tmp_path / "my ?memory#.db")
    planner_runner.write_knowledge(tmp_path)
    assert world.won
    return len(world.chosen)


def test_a_second_run_with_the_memory_is_shorter(tmp_path):
    first = run_with_memory(tmp_path, "none")
    assert run_with_memory(tmp_path, "none") < first


def test_a_memory_hands_on_no_backbone_and_nothing_to_another_world(tmp_path):
    run_with_memory(tmp_path, "backbone")
    memory = tmp_path / "my ?memory#.db"
    assert read_edges(memory, "trinket", "backbone")
    recalled = recall(memory, BLIND)
    assert recalled.recalled
    assert "trinket" not in recalled.model_dump_json()
    assert not any(finding.subgoal.until for finding in recalled.recalled)
    assert recall(memory, replace(BLIND, atlas=Atlas({"home": ATLAS.areas["home"]}))) == Journal()


def test_the_graph_is_listed_and_exported_with_its_sources(tmp_path):
    note = "'); DROP TABLE edges; -- 100% \x1b[2J"
    journal = hearing(Journal(), "town/smith", "I lost my ring.", snapshot("town")).noting("town", note)
    for _ in range(2):
        remember(tmp_path / "knowledge.sqlite", BLIND, journal)
    exported = json.loads(CliRunner().invoke(app, ["knowledge", str(tmp_path), "--json"]).stdout)
    assert [(edge["object"], edge["source"]) for edge in exported["edges"]] == [
        ("Town", "game"),
        ("I lost my ring.", "game"),
        (note, "model"),
    ]
    listed = CliRunner().invoke(app, ["knowledge", str(tmp_path), "--about", "%"]).stdout
    assert (listed.count("\n"), "\x1b" in listed) == (1, False)
    assert recall(tmp_path / "knowledge.sqlite", BLIND).notes == journal.notes


def test_someone_elses_file_is_refused_as_a_memory_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (name)")
    (tmp_path / "notes.txt").write_text("Not a database at all. " * 10)
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(BadInput, match="knowledge graph"):
            World().direct(memory=path)
        assert path.read_bytes() == before


def test_a_lead_opens_and_closes_on_the_games_evidence():
    def statuses(journal, now):
        return [lead.status for lead in open_leads(journal.seeing(now), now, BLIND)]

    journal, found = (
        hearing(Journal(), "town/smith", "I lost my ring.", snapshot()),
        snapshot(bag={"Ring": 1}),
    )
    assert statuses(journal, snapshot()) == ["not found yet: Ring"]
    assert statuses(journal, found) == ["you now have the Ring"]
    assert statuses(journal.seeing(found), snapshot()) == []


def test_a_tight_budget_drops_chatter_and_keeps_the_lead_the_recipe_and_every_option():
    now = snapshot("road", party=(creature(hp=2),))
    journal = hearing(Journal(), "town/smith", "I lost my ring.", now)
    for number in range(7):
        journal = hearing(journal, f"road/idler{number}", f"Chatter {number}. " * 10, now)
    moment = situation(now, journal)
    tight, usual, full = (prompt(BLIND, moment, tokens) for tokens in (100, 500, 2000))
    assert [text.count("Someone in Road") for text in (tight, full)] == [0, 7]
    assert "Chatter 6" in usual
    assert "Chatter 0" not in usual
    assert all(part in tight for part in ("I lost my ring.", "Heal it before", *menu(BLIND, moment)))
    assert "Heard:" not in tight
    assert "Heal it before" not in prompt(BLIND, situation(snapshot("road", party=(creature(),))), 2000)


def test_a_user_replaces_some_prompt_files(server, tmp_path):
    (tmp_path / "turn.txt").write_bytes(b"\xef\xbb\xbfIn $place, $$5.\r\n\r\n$recipes\r\n\r\n$options")
    (tmp_path / "recipes.toml").write_text('no_party = "Find a friend."')
    system, turn = play(50, prompts=tmp_path)[0].logged(ModelCall)[0].messages
    assert turn["content"].startswith("In Home, $5.\n\nFind a friend.\n\n- ")
    assert BRIEFING.goal in system["content"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("turn.txt", "$place", "must show"),
        ("system.txt", "$gaol", "gaol.*goal"),
        ("recipes.toml", "weak = 'x'", "weak_party"),
        ("recipes.toml", "weak_party =", "not TOML"),
        ("other.txt", "", "turn.txt"),
    ],
)
def test_a_mistake_in_a_prompt_file_is_named(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=words):
        Templates(tmp_path)

"""`tallgrass decisions` and `tallgrass tune`."""

import json
from dataclasses import replace
from random import Random

import pytest
import torch
from support.run_checks import events_of
from tallgrass.experiments.api import BadInput, Settings, play
from tallgrass.experiments.replay import decisions
from tallgrass.experiments.replay.decisions import export_decisions
from tallgrass.experiments.tuning import rollouts, trainer
from tallgrass.experiments.tuning.examples import Example, encode_examples, read_examples, split_files
from tallgrass.experiments.tuning.settings import TuningSettings
from tallgrass.experiments.tuning.trainer import tune
from tallgrass.games.adapters import FIRST_REWORDED_WORLD
from tallgrass.planner.local.loading import load_scorer
from tallgrass.planner.local.prompt import MenuPrompt
from tallgrass.planner.local.spec import ADAPTER_CONFIG, ADAPTER_WEIGHTS, BaseSpec

from ...cli.conftest import command  # noqa: F401

COMMANDS = ["Heal the party", "Go to Moss Town", "Go to Moss Town Hall", "Talk to Poet"]


def chats(count, runs=1):
    """The reply is always the same command, wherever it stands."""
    rng = Random(0)
    menus = (tuple(f"{one} (close by)" for one in rng.sample(COMMANDS, 4)) for _ in range(count))
    return [
        Example(MenuPrompt(f"Turn {number} é", lines), (), COMMANDS[1], run=str(number % runs))
        for number, lines in enumerate(menus)
    ]


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "data.jsonl").write_bytes(encode_examples(chats(40)))
    return path


def tiny(folder, **options):
    return TuningSettings(base=BaseSpec(name=str(folder), revision=None, layers=2), **options)


def test_it_learns_from_a_file_and_resumes_to_the_same_adapter(tiny_model, data, tmp_path, monkeypatch):
    settings = tiny(tiny_model, rounds=2, learning_rate=0.01)
    record = tune(settings, tmp_path / "whole", [data])
    assert (record.chance, record.before, record.rounds[-1].accuracy) == (0.25, None, 1)
    assert tune(tiny(tiny_model, rounds=1), tmp_path / "more", [data], tmp_path / "whole").before == 1
    prompt = chats(1)[0].prompt
    with torch.inference_mode():
        logits = load_scorer(f"local:{tmp_path / 'whole'}")(prompt, ()).logits
    assert prompt.lines[logits.argmax()] == "Go to Moss Town (close by)"

    assert not any(f'"{tiny_model}' in path.read_text() for path in (tmp_path / "whole").glob("*.json"))

    def stop(record, activity, total):
        if record.rounds and record.trained == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "SAVE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        tune(settings, tmp_path / "broken", [data], on_progress=stop)
    with pytest.raises(BadInput, match="other options"):
        tune(tiny(tiny_model, rounds=3), tmp_path / "broken", [data])
    assert tune(settings, tmp_path / "broken", [data]) == record
    assert (tmp_path / "broken" / ADAPTER_WEIGHTS).read_bytes() == (
        tmp_path / "whole" / ADAPTER_WEIGHTS
    ).read_bytes()


def test_dagger_trains_on_the_student_s_own_mistakes(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(rollouts, "MAX_DECISIONS", 8)
    record = tune(tiny(tiny_model, rounds=2, examples=4, held_out=2), tmp_path)
    assert [one.examples for one in record.rounds] == [4, 4]
    assert any(
        one.played not in one.best for one in read_examples(tmp_path / "examples/seed-0-1-student-0.jsonl")
    )


def test_the_command_tunes_the_shipped_model_for_a_few_steps(command, data, tmp_path):  # noqa: F811
    status, out, _ = command(
        "tune", data, "--from", "local", "--rounds", 1, "--batch", 8, "--out", "mine", "--json"
    )
    assert status == 0 and json.loads(out)["rounds"][0]["examples"] == 32
    config = json.loads((tmp_path / "mine" / ADAPTER_CONFIG).read_text())
    assert config["base_model_name_or_path"] == BaseSpec().name  # and not its place in this user's cache


def test_the_teacher_finishes_a_reworded_world_that_needs_a_catch():
    rollout = rollouts.roll_out(FIRST_REWORDED_WORLD, "backbone", rollouts.teacher_player(Random(0)), True)
    assert rollout.finished and any(one.reply.startswith("Catch") for one in rollout.examples)


def test_a_file_from_windows_reads_like_a_clean_one(data, tmp_path):
    text = "\ufeff" + data.read_text().replace("\n", "\r\n\r\n")
    (saved := tmp_path / "saved.jsonl").write_bytes(text.encode())
    examples = list(read_examples(saved))
    assert examples == list(read_examples(data))
    assert all(
        one.prompt.lines[place] == "Go to Moss Town (close by)" for one in examples for place in one.best
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("[", "one JSON object"),
        ("[" * 50_000, "one JSON object"),
        ("x" * 200_000, "characters or more"),
        ('{"messages": []}', "must end with the user's"),
        (
            json.dumps({"messages": [{"role": one, "content": "Hi"} for one in ("user", "assistant")]}),
            "a menu",
        ),
        (json.dumps(chats(1)[0].fields() | {"costs": [1]}), "1 costs for 4 options"),
        (json.dumps(chats(1)[0].fields() | {"format_version": 2}), "format_version"),
    ],
    ids=range(7),
)
def test_a_mistake_names_its_line(data, line, words):
    data.write_text(data.read_text() + line)
    with pytest.raises(BadInput, match=f"Line 41 .*{words}"):
        split_files([data], 100, 0)


def test_runs_are_held_out_whole(data):
    for seed in range(10):
        data.write_bytes(encode_examples(chats(60, runs=5 + seed)))
        train, held_out, _ = split_files([data], 2 + seed, seed)
        assert train and 0 < len(held_out) <= 12 and len(train) + len(held_out) == 60
        assert {one.run for one in train}.isdisjoint(one.run for one in held_out)


def test_runs_that_share_their_prompts_leave_most_for_training(data):
    data.write_bytes(encode_examples([replace(one, run=str(run)) for run in range(5) for one in chats(30)]))
    train, held_out, _ = split_files([data], 100, 0)
    assert held_out and len(train) >= 120


def test_a_long_run_is_not_held_out_and_a_repeated_line_is_in_one_part_only(data):
    data.write_bytes(
        encode_examples([replace(one, run=str(max(0, at - 96))) for at, one in enumerate(chats(100))])
    )
    for seed in range(10):
        train, held_out, _ = split_files([data, data], 100, seed)
        assert len(train) == 194 and {one.prompt for one in train}.isdisjoint(one.prompt for one in held_out)


def test_exported_decisions_have_the_prompts_that_the_model_read_and_their_outcomes(tiny_model, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out.jsonl"
    play(Settings(planner=f"local:{tiny_model}", latency=0, max_calls=12, temperature=2), run)
    export_decisions([run], out)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    calls, outcomes = events_of(run, "model_call"), events_of(run, "outcome")
    assert len(lines) == 12
    for line, call, ended in zip(lines, calls, outcomes, strict=True):
        reply = {"role": "assistant", "content": json.loads(call["reply"])["choice"]}
        assert line["messages"] == [*call["messages"], reply]
        assert (line["outcome"]["cause"], line["on_menu"]) == (ended["outcome"]["cause"], True)
    assert all(one.best for one in read_examples(out))
    with pytest.raises(BadInput, match="exists already"):
        export_decisions([run], out)


def test_a_decision_that_was_asked_ahead_is_exported_with_the_prompt_that_was_read(tiny_model, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out.jsonl"
    play(Settings(planner=f"local:{tiny_model}", latency=30, max_calls=20, temperature=2), run)
    export_decisions([run], out)
    read = [call["messages"] for call in events_of(run, "model_call") if call["reply"]]
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert len(lines) > 8 and all(line["messages"][:2] in read for line in lines)


def test_a_rebuilt_prompt_is_the_one_that_the_model_read(tiny_model, tmp_path, monkeypatch):
    run, out = tmp_path / "run", tmp_path / "out.jsonl"
    play(Settings(planner=f"local:{tiny_model}", latency=0, max_calls=12, temperature=2), run)
    monkeypatch.setattr(decisions, "_as_read", lambda *_: {})
    export_decisions([run], out)
    rebuilt = [json.loads(line)["messages"][:2] for line in out.read_text().splitlines()]
    assert rebuilt == [call["messages"] for call in events_of(run, "model_call")]


def test_commands_that_the_menu_lacks_are_exported_and_marked(tmp_path):
    (script := tmp_path / "commands.txt").write_text("go to lodge\npress down\n")
    play(Settings(planner=f"commands:{script}"), tmp_path / "run")
    counts = export_decisions([tmp_path / "run"], out := tmp_path / "out.jsonl")
    assert (counts.decisions, counts.on_menu) == (2, 1)
    assert [(one.reply, bool(one.best)) for one in read_examples(out)] == [
        ("Go to Fallow Lodge", True),
        ("Press down", False),
    ]

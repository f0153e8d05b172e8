import io
import json
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console
from support.clock import FakeClock
from tallgrass.cli.progress import ProgressDisplay
from tallgrass.experiments.api import Progress
from tallgrass.games.cartridge import load_cartridge


@pytest.fixture
def no_server(monkeypatch):
    FakeClock(monkeypatch)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{ours.getsockname()[1]}")
        yield


@pytest.mark.usefixtures("no_server")
@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("play [red]missing.gb", "[red]missing.gb"),
        ("play --planner oracle", "explorer"),
        ("play --planner ollama:tiny", "ollama serve"),
        ("play --executor missing.safetensors", "no policy file"),
        ("play --battle clever", "learned, search, rules, model, random"),
        ("play --knowledge all", "'backbone', 'none'"),
        ("play --guide .", "--knowledge guide"),
        ("play --advisor walkthrough", "knows the route"),
        ("play --memory nowhere/memory.db", "no folder"),
        ("play --rules hardcore", "'normal'"),
        ("play --until badge-9", "badge-8"),
        ("play --until badge-4", "Meadow has no badge-4"),
        ("play --latency -1", "number of frames"),
        ("play --latency soon", "number of frames"),
        ("play --seed -1", "--seed cannot be -1"),
        ("play --max-frames 0", "--max-frames cannot be 0"),
        ("play --planner-timeout nan", "--planner-timeout"),
        ("play --state missing.state", "missing.state"),
        ("bench --clock realtime", "unpaced"),
        ("resume nowhere", "no run in nowhere"),
        ("replay .", "no run in"),
        ("replay . --speed 2", "needs --video"),
    ],
)
def test_bad_input_gets_status_2_and_writes_nothing(command, tmp_path, line, complaint):
    status, out, err = command(*line.split())
    assert (status, out) == (2, "")
    assert complaint in err
    assert list(tmp_path.iterdir()) == []


def test_a_missed_goal_is_status_1_and_says_how_to_go_on(command):
    status, out, _ = command("play", "--max-frames", "100", "--out", "my run", "--until", "starter")
    assert status == 1
    assert "tallgrass resume 'my run' --max-frames 200" in out
    status, out, err = command("resume", "my run", "--max-frames", "90000", "--json")
    assert (status, json.loads(out)["outcome"]) == (0, "reached")
    assert "starter" in err
    assert command("replay", "my run")[0] == 0
    Path("my run/inputs.csv").write_text("frame,buttons\n")
    assert command("replay", "my run")[0] == 1


def test_nothing_is_written_beside_a_cartridge(command, tmp_path):
    Path("my games").mkdir()
    Path("my games/Été.GB").write_bytes(load_cartridge(None, 7).image)
    assert command("play", "my games/Été.GB", "--until", "starter", "--out", "run")[0] == 0
    assert [path.name for path in Path("my games").iterdir()] == ["Été.GB"]


def test_bench_keeps_no_run(command, tmp_path):
    status, out, _ = command("bench", "--max-frames", "2000", "--json")
    assert (status, json.loads(out)["frames"]) == (0, 2000)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("no_server")
def test_doctor_reports_every_fault(command):
    assert command("doctor")[0] == 0
    Path("empty.gb").touch()
    status, out, _ = command("doctor", "empty.gb", "--planner", "ollama:tiny", "--json")
    faults = {check["part"]: check["detail"] for check in json.loads(out)["checks"] if not check["ok"]}
    assert (status, list(faults)) == (2, ["cartridge", "planner"])
    assert "is empty" in faults["cartridge"]


def test_help_imports_nothing_heavy():
    heavy = {"torch", "pyboy", "scipy", "openai", "anthropic", "pydantic_ai"}
    code = f"import sys, tallgrass.cli.main; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_models_words_stay_text_on_a_terminal():
    screen = io.StringIO()
    progress = Progress(Path("[/oops]"), 0, {}, "Talk to [bold]", "[/red] \x1b]0;title\x07 :smile:")
    with ProgressDisplay(Console(file=screen, force_terminal=True, width=100)) as display:
        display.update(progress)
        display.update(replace(progress, frame=3600, milestones={"starter": 3600}))
    for text in ("[/oops]", "Talk to [bold]", "[/red]", ":smile:", "0:01:00  starter"):
        assert text in screen.getvalue()
    assert "\x1b]" not in screen.getvalue()

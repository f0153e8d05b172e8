"""Helpers for tests of whole runs. The replay here shares no code with the product."""

import hashlib
import io
import json
import subprocess
import sys
import time

from pyboy import PyBoy

TALLGRASS = [sys.executable, "-m", "tallgrass.cli"]
BUTTONS = ("a", "b", "select", "start", "right", "left", "up", "down")


def summary_of(run):
    return json.loads((run / "summary.json").read_text())


def events_of(run, *kinds):
    events = map(json.loads, (run / "events.jsonl").read_text().splitlines())
    return [event for event in events if not kinds or event["event"] in kinds]


def story_of(run):
    """All that must be the same in an interrupted run as in an unbroken one."""
    summary = {key: value for key, value in summary_of(run).items() if not key.endswith("_seconds")}
    events = [event for event in events_of(run) if event["event"] != "resumed"]
    return summary, (run / "inputs.csv").read_text().splitlines(), events


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def assert_bare_pyboy_agrees(run, image=None):
    image = image or (run / "cartridge.gb").read_bytes()
    pyboy = PyBoy(io.BytesIO(image), window="null", sound_emulated=False, log_level="ERROR")
    pyboy.set_emulation_speed(0)
    if (run / "start.state").exists():
        pyboy.load_state(io.BytesIO((run / "start.state").read_bytes()))
    frame, held = 0, []
    for row in (run / "inputs.csv").read_text().splitlines()[1:]:
        at, buttons = row.split(",")
        pyboy.tick(int(at) - frame, False, False)
        wanted = [button for button in BUTTONS if button in buttons.split("+")]
        for button in held:
            if button not in wanted:
                pyboy.button_release(button)
        for button in wanted:
            if button not in held:
                pyboy.button_press(button)
        frame, held = int(at), wanted
    memory = hashlib.sha256(bytes(pyboy.memory[0xC000:0xE000])).hexdigest()
    pyboy.stop(save=False)
    summary = summary_of(run)
    assert (frame, memory) == (summary["frames"], summary["wram_sha256"])


def tallgrass(*arguments, **options):
    command = [*TALLGRASS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, "the process ended first"
        assert time.monotonic() < deadline
        time.sleep(0.005)

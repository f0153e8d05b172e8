import zipfile
from dataclasses import replace
from importlib.metadata import requires

import pytest
from support.run_checks import assert_bare_pyboy_agrees
from tallgrass.bridge.controls import hold, wait
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.emulator import release
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.emulator.release import PYBOY
from tallgrass.envs.emulator.start_states import MAX_STATE_BYTES, prepare_start_state
from tallgrass.experiments.api import Settings, play, replay, resume
from tallgrass.games.cartridge import load_cartridge

MEADOW = load_cartridge(None)
TRUSTING = replace(MEADOW, adapter=replace(MEADOW.adapter, check_state=lambda image, machine: None))


def state_after(image, *presses):
    emulator = Emulator(image)
    for press in presses:
        emulator.run(press)
    return emulator.save_state()


def test_a_start_state_holds_no_button(tmp_path):
    presses = wait(200), hold("right", "b", frames=5)
    (tmp_path / "held").write_bytes(state_after(MEADOW.image, *presses))
    prepared, released = Emulator(MEADOW.image), Emulator(MEADOW.image)
    prepared.load_state(prepare_start_state(tmp_path / "held", TRUSTING))
    released.load_state(state_after(MEADOW.image, *presses, wait(1)))
    for emulator in (prepared, released):
        emulator.run(wait(30))
    assert prepared.wram_sha256() == released.wram_sha256()


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda state: b"", "empty"),
        (lambda state: state[:-9000], "ends too soon"),
        (lambda state: state + bytes(24576), "too long"),
        (lambda state: b"\xff" + state[1:], "newer PyBoy"),
        (lambda state: b"PK" + state, "Unpack it"),
        (lambda state: state[:20_000], "20,000 bytes"),
        (lambda state: bytes(MAX_STATE_BYTES + 1), "at most"),
    ],
)
def test_a_state_that_does_not_load_is_refused(tmp_path, damage, complaint):
    (tmp_path / "file").write_bytes(damage(state_after(MEADOW.image, wait(100))))
    with pytest.raises(BadInput, match=complaint):
        prepare_start_state(tmp_path / "file", TRUSTING)


def test_another_pyboy_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "version", lambda _: "2.7.0")
    (tmp_path / "file").write_bytes(b"\xff" + state_after(MEADOW.image, wait(100))[1:])
    with pytest.raises(BadInput, match=rf"PyBoy 2\.7\.0 is installed.*pyboy=={PYBOY}") as refusal:
        prepare_start_state(tmp_path / "file", TRUSTING)
    assert "damaged" not in str(refusal.value) and f"pyboy=={PYBOY}" in requires("tallgrass")
    monkeypatch.setattr(release, "version", lambda _: "2.3.0")
    with pytest.raises(BadInput, match=r"PyBoy 2\.3\.0 is installed"):
        release.require_usable_pyboy()


def test_a_save_with_a_few_more_bytes_is_taken_for_a_save(tmp_path):
    (tmp_path / "file").write_bytes(bytes(0x8010))
    with pytest.raises(BadInput, match="Meadow has no battery save"):
        prepare_start_state(tmp_path / "file", MEADOW)


@pytest.fixture
def red(tmp_path, red_image):
    (tmp_path / "red.gb").write_bytes(red_image)
    return tmp_path / "red.gb"


def test_files_of_another_game_are_refused(tmp_path, red):
    for content in (state_after(MEADOW.image, wait(300)), bytes(8192), bytes(32768)):
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(BadInput, match=r"cannot start .*Red"):
            prepare_start_state(tmp_path / "file", load_cartridge(red))


def test_a_run_goes_on_from_another_runs_state(tmp_path, red, red_image):
    options = {"cartridge": red, "planner": "walkthrough", "executor": "astar"}
    play(Settings(**options, until="starter"), tmp_path / "first")
    with zipfile.ZipFile(tmp_path / "first" / "checkpoint.zip") as checkpoint:
        (tmp_path / "mine.state").write_bytes(checkpoint.read("emulator.state"))

    run = tmp_path / "second"
    summary = play(Settings(**options, state=tmp_path / "mine.state", max_frames=2000), run)
    assert summary.milestones["starter"] < 600
    (tmp_path / "mine.state").unlink()
    assert resume(run, max_frames=4000).frames == 4000
    assert_bare_pyboy_agrees(run, red_image)
    assert replay(run).reproduces

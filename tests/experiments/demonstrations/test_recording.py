import base64
import ctypes
import hashlib
import json
import shutil
import zipfile
import zlib
from pathlib import Path

import pytest
import sdl2
from pyboy import PyBoy
from pyboy.utils import WindowEvent
from tallgrass.envs.emulator import window
from tallgrass.envs.emulator.input_log import read_presses
from tallgrass.experiments.api import Settings, play, replay
from tallgrass.experiments.demonstrations import interactive
from tallgrass.experiments.replay.seeker import ReplaySeeker
from tallgrass.experiments.run.folder import RunFolder


def files():
    return [path.name for path in Path().iterdir()]


def post_key(key, down):
    event = sdl2.SDL_Event()
    event.type = sdl2.SDL_KEYDOWN if down else sdl2.SDL_KEYUP
    event.key.keysym.sym = key
    assert sdl2.SDL_PushEvent(ctypes.byref(event)) == 1


@pytest.fixture
def keyboard(monkeypatch):
    """Key events to post, by the number of the window's look at them. The clock does not wait."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    clock, look, script = interactive.RealtimeClock, window.PlayWindow.buttons, {}
    monkeypatch.setattr(interactive, "RealtimeClock", lambda run: clock(run, sleep=lambda _: None))

    def buttons(self):
        self.looks = getattr(self, "looks", -1) + 1
        for key, down in script.get(self.looks, ()):
            post_key(key, down)
        return look(self)

    monkeypatch.setattr(window.PlayWindow, "buttons", buttons)
    return script


def test_keys_become_a_run_that_replays_and_can_be_played_on(tallgrass, keyboard):
    keyboard |= {
        150: [(sdl2.SDLK_RETURN, True), (sdl2.SDLK_RETURN, False)],  # shorter than a frame
        200: [(sdl2.SDLK_DOWN, True), (sdl2.SDLK_s, True), (sdl2.SDLK_x, True)],
        210: [(sdl2.SDLK_p, True)],
        213: [(sdl2.SDLK_p, True), (sdl2.SDLK_s, False), (sdl2.SDLK_SPACE, True)],
        313: [(sdl2.SDLK_ESCAPE, True)],
    }
    assert tallgrass("record", "--player", "Zoë", "--scale", 1, "--out", "run")[0] == 0
    first = "frame,buttons\n150,start\n151,\n200,b+down\n210,down\n"
    assert Path("run/inputs.csv").read_text() == first + "610,\n"
    manifest = RunFolder(Path("run")).read_manifest()
    assert (manifest.recording.player, manifest.policy_sha256) == ("Zoë", {})
    assert replay(Path("run")).reproduces

    status, _, complaint = tallgrass("resume", "run")
    assert status == 2 and "record --resume" in complaint
    keyboard.clear()
    keyboard |= {5: [(sdl2.SDLK_a, True)], 9: [(sdl2.SDLK_ESCAPE, True)]}
    assert tallgrass("record", "--resume", "run", "--scale", 1)[0] == 0
    assert Path("run/inputs.csv").read_text() == first + "610,\n615,a\n619,\n"
    assert replay(Path("run")).reproduces

    resaved = Path("run/inputs.csv").read_bytes().replace(b"\n", b"\r\n")
    Path("run/inputs.csv").write_bytes(resaved)
    status, _, complaint = tallgrass("record", "--resume", "run")
    assert status == 2 and "saved by another program" in complaint
    assert Path("run/inputs.csv").read_bytes() == resaved and replay(Path("run")).reproduces


def test_a_gamepad_presses_buttons(keyboard):
    shown = window.PlayWindow("pad", 1)
    try:
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"1")
        device = sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
        assert shown.buttons() == set()
        sdl2.SDL_JoystickSetVirtualButton(sdl2.SDL_JoystickOpen(device), sdl2.SDL_CONTROLLER_BUTTON_START, 1)
        assert shown.buttons() == {"start"}
    finally:
        shown.close()


def test_without_a_window_nothing_is_written(tallgrass, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    status, _, complaint = tallgrass("record", "--out", "run")
    assert status == 2 and "No window can be opened" in complaint and files() == []


def film(image, presses, state=None, events=(), **options):
    """A .replay as PyBoy's own recorder writes it, and the memory at its end."""
    Path("game.gb").write_bytes(image)
    pyboy = PyBoy("game.gb", window="null", record_input=True, log_level="ERROR", **options)
    pyboy.set_emulation_speed(0)
    if state:
        with Path(state).open("rb") as file:
            pyboy.load_state(file)
    held, events = frozenset(), dict(events)
    for buttons, frames in presses:
        for button in held - buttons:
            pyboy.button_release(button)
        for button in buttons - held:
            pyboy.button_press(button)
        held = buttons
        for _ in range(frames):
            if pyboy.frame_count in events:
                pyboy.send_input(events[pyboy.frame_count])
            pyboy.tick()
    memory = bytes(pyboy.memory[0xC000:0xE000])
    pyboy.send_input(WindowEvent.QUIT)
    pyboy.tick()
    pyboy.stop(save=False)
    return Path("game.gb.replay"), memory


def opening(run, frames):
    presses = []
    for press in read_presses(run / "inputs.csv", 10**9):
        if (frames := frames - press.frames) < 0:
            return (run / "cartridge.gb").read_bytes(), presses
        presses += [press] * bool(press.frames)


def digest(memory):
    return hashlib.sha256(memory).hexdigest()


def test_pyboy_s_own_replay_is_imported_under_any_palette(tallgrass, runs):
    movie, memory = film(*opening(runs / "0", 800), color_palette=(0xE0F8D0, 0x88C070, 0x346856, 0x081820))
    status, result, _ = tallgrass(
        "record", "game.gb", "--import", movie.rename("film"), "--out", "run", "--json"
    )
    assert status == 0 and json.loads(result)["wram_sha256"] == digest(memory)
    assert "starter" in json.loads(result)["milestones"]
    assert replay(Path("run")).reproduces
    status, _, complaint = tallgrass("record", "--seed", 1, "--import", "film", "--out", "other")
    assert status == 2 and "another image" in complaint and not Path("other").exists()


def test_a_replay_ends_where_a_state_was_loaded(tallgrass, runs):
    movie, _ = film(*opening(runs / "0", 500), events={400: WindowEvent.STATE_LOAD})
    status, result, _ = tallgrass("record", "game.gb", "--import", movie, "--out", "run", "--json")
    assert status == 1 and json.loads(result)["frames"] == 400
    assert "a state was loaded" in json.loads(result)["error"]


def test_a_replay_that_was_made_with_sound_repeats_with_sound(tallgrass, red_image):
    # Sound changes the game's random numbers, which shows in where the first town's people wander.
    Path("red.gb").write_bytes(red_image)
    play(Settings(cartridge=Path("red.gb"), planner="walkthrough", latency=0, max_frames=5000), Path("agent"))
    movie, memory = film(red_image, read_presses(Path("agent/inputs.csv"), 5000), sound_emulated=True)
    status, result, _ = tallgrass("record", "game.gb", "--import", movie, "--out", "run", "--json")
    assert status == 0 and json.loads(result)["wram_sha256"] == digest(memory)
    assert RunFolder(Path("run")).read_manifest().recording.sound and replay(Path("run")).reproduces


def test_a_replay_from_a_state_needs_it_given_or_inside(tallgrass, runs):
    image, presses = opening(runs / "0", 900)
    seeker = ReplaySeeker(RunFolder(runs / "0"))
    seeker.moment(sum(press.frames for press in presses[:20]))
    Path("start").write_bytes(seeker._emulator.save_state())
    movie, memory = film(image, presses[20:], "start")
    status, _, complaint = tallgrass("record", "game.gb", "--import", movie)
    assert status == 2 and "--state" in complaint and not Path("runs").exists()
    entries, image_hash, _ = json.loads(zlib.decompress(movie.read_bytes()))
    inside = [entries, image_hash, base64.b64encode(Path("start").read_bytes()).decode()]
    Path("inside.replay").write_bytes(zlib.compress(json.dumps(inside).encode(), 1))
    for out, source in (("given", (movie, "--state", "start")), ("inside", ("inside.replay",))):
        status, result, _ = tallgrass("record", "game.gb", "--import", *source, "--out", out, "--json")
        assert status == 0 and json.loads(result)["wram_sha256"] == digest(memory)
        assert replay(Path(out)).reproduces


def test_a_log_that_went_through_a_spreadsheet_is_the_same_run(tallgrass, runs):
    shutil.copytree(runs / "1", "sheet")
    for name in ("inputs.csv", "checksums.csv"):
        rows = [line.split(",") for line in Path("sheet", name).read_text().splitlines()[1:]]
        head = f"\ufeffFrame;{'Buttons' if name == 'inputs.csv' else 'crc32'}\r\n"
        Path("sheet", name).write_bytes(
            (head + "".join(f'{int(at):,};"{cell}"\r\n' for at, cell in rows)).encode()
        )
    assert replay(Path("sheet")).reproduces
    assert tallgrass("record", "--import", "sheet/inputs.csv", "--out", "run")[0] == 0
    assert Path("run/inputs.csv").read_bytes() == (runs / "1/inputs.csv").read_bytes()


def test_a_log_that_drifts_is_stopped_at_the_first_checksum_that_fails(tallgrass, runs):
    shutil.copytree(runs / "1", "edited")
    frames = [int(line.split(",")[0]) for line in Path("edited/checksums.csv").read_text().split()[1:]]
    good, bad = frames[1:3]
    rows = Path("edited/inputs.csv").read_text().splitlines(keepends=True)
    Path("edited/inputs.csv").write_text(
        rows[0] + "".join(row for row in rows[1:] if not good + 20 < int(row.split(",")[0]) < good + 300)
    )
    status, result, _ = tallgrass("replay", "edited", "--json")
    assert status == 1 and json.loads(result)["frames"] == bad
    status, result, _ = tallgrass("record", "--import", "edited/inputs.csv", "--out", "run", "--json")
    assert status == 1 and json.loads(result)["frames"] == good
    assert f"stopped at frame {bad}" in json.loads(result)["error"] and replay(Path("run")).reproduces
    status, result, complaint = tallgrass("dataset", "edited", "--out", "data", "--json")
    assert status == 1 and json.loads(result)["runs"][0]["frames"] == good and f"frame {bad}" in complaint


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("run.bk2", b"", "BizHawk movie (.bk2)"),
        ("renamed.zip", None, "BizHawk movie (.bk2)"),
        ("RUN.VBM", b"", "VisualBoyAdvance movie (.vbm)"),
        ("renamed", b"VBM\x1a\x01", "VisualBoyAdvance movie (.vbm)"),
        ("run.gm", b"\0", "Gambatte movie (.gm)"),
    ],
)
@pytest.mark.parametrize("command", ["record --import", "dataset", "replay"])
def test_another_emulator_s_movie_is_refused_by_name(tallgrass, command, name, content, complaint):
    Path(name).write_bytes(content or b"")
    if content is None:
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("Input Log.txt", "[Input]")
    status, _, said = tallgrass(*command.split(), name)
    assert status == 2 and complaint in said and "do not stay in sync" in said and files() == [name]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "ends too soon"),
        (b"plain text", "damaged"),
        (zlib.compress(b'[[[5, [1], "' + b"A" * 92160 + b'"]], "", null]')[:-9], "ends too soon"),
        (zlib.compress(b'[[[5, [1], "AAAA"]], "", null]'), "damaged"),
        (zlib.compress(b"[[" + b" " * (8 << 20)), "entry 1 is not"),
        (zlib.compress(b"[" * 100_000), "damaged"),
        (zlib.compress(b"[[], 5, null]"), "damaged"),
    ],
    ids=range(7),
)
def test_a_damaged_replay_is_refused(tallgrass, content, complaint):
    Path("bad.replay").write_bytes(content)
    status, _, said = tallgrass("record", "--import", "bad.replay")
    assert status == 2 and complaint in said and files() == ["bad.replay"]

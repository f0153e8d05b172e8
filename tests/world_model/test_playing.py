import ctypes

import pytest
import sdl2
from PIL import Image, ImageColor
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.emulator.window import PlayWindow
from tallgrass.experiments.world_model import playing
from tallgrass.world_model.data.kinds import Button


def marked_real(picture):
    corner = playing.GAP - 1, playing.LINE + playing.GAP - 1
    return picture.convert("RGB").getpixel(corner) == ImageColor.getrgb(playing.REAL)


@pytest.mark.parametrize(("every", "marks"), [(2, "R--R--R"), ("never", "R----")])
def test_real_stills_are_marked_and_come_at_the_interval(tmp_path, world_model, every, marks):
    options = "--presses", "Down, left,right up", "--correct-every", every, "--video", tmp_path / "film.gif"
    assert len(world_model("play", *options).splitlines()) == 4
    with Image.open(tmp_path / "film.gif") as film:
        assert "".join(film.seek(at) or "-R"[marked_real(film)] for at in range(film.n_frames)) == marks


def test_keys_move_both_games_and_backspace_corrects(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(playing, "SHOWN_SECONDS", 0)
    keys = [
        (sdl2.SDLK_DOWN, 1),
        None,
        (sdl2.SDLK_DOWN, 0),
        (sdl2.SDLK_s, 1),
        None,
        (sdl2.SDLK_BACKSPACE, 1),
        (sdl2.SDLK_ESCAPE, 1),
    ]
    look, ahead = PlayWindow.buttons, []

    def buttons(window):
        ahead.append(pair.ahead)
        if key := keys.pop(0):
            event = sdl2.SDL_Event()
            event.type, event.key.keysym.sym = sdl2.SDL_KEYDOWN if key[1] else sdl2.SDL_KEYUP, key[0]
            sdl2.SDL_PushEvent(ctypes.byref(event))
        return look(window)

    monkeypatch.setattr(PlayWindow, "buttons", buttons)
    with playing.open_side_by_side(None, None, None, None, 1, 0) as pair:
        playing.play_by_keyboard(pair, 1)
    assert ahead == [0, 1, 2, 2, 3, 3, 0]
    assert pair.real.buttons[0].tolist() == [Button.NONE, Button.DOWN, Button.DOWN, Button.B]
    assert (pair.predicted.stills == pair.real.stills).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--correct-every", "0"], "--correct-every cannot be '0'"),
        (["--presses", "up,jump"], "cannot hold 'jump'"),
        (["--presses", ","], "1 to 1000"),
        (["--video", "film.gif"], "needs --presses"),
        (["--model", "absent"], "no such file"),
    ],
)
def test_mistakes_are_named(world_model, options, cause):
    with pytest.raises(BadInput, match=cause):
        world_model("play", *options)

"""A window in which a person plays. It offers buttons only: no key saves, loads or rewinds."""

import ctypes
import os
from typing import Any

import sdl2
from PIL.Image import Image

from ...bridge.io.errors import BadInput

WIDTH, HEIGHT = 160, 144
ADVICE = "Record on a desktop, or bring a log with --import."
KEYS_IN_WORDS = (
    "arrows; A is A, S is B, Enter is Start, Backspace is Select; hold Space to hurry; P pauses; Esc ends"
)

# PyBoy's own keys.
_KEYS = {
    sdl2.SDLK_UP: "up",
    sdl2.SDLK_DOWN: "down",
    sdl2.SDLK_LEFT: "left",
    sdl2.SDLK_RIGHT: "right",
    sdl2.SDLK_a: "a",
    sdl2.SDLK_s: "b",
    sdl2.SDLK_RETURN: "start",
    sdl2.SDLK_BACKSPACE: "select",
}
_PAD_BUTTONS = {
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_UP: "up",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_DOWN: "down",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_LEFT: "left",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    sdl2.SDL_CONTROLLER_BUTTON_A: "a",
    sdl2.SDL_CONTROLLER_BUTTON_B: "b",
    sdl2.SDL_CONTROLLER_BUTTON_START: "start",
    sdl2.SDL_CONTROLLER_BUTTON_BACK: "select",
}
_UNSEEN_DRIVERS = (b"offscreen", b"dummy")  # SDL falls back on these silently


class PlayWindow:
    """An SDL window that shows the screen and reads the keyboard and gamepads.

    `closed`, `paused` and `hurrying` (fast-forward) follow the keys, and are updated by `buttons`.
    """

    def __init__(
        self, title: str, scale: int, pixels: tuple[int, int] = (WIDTH, HEIGHT), advice: str = ADVICE
    ) -> None:
        sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
        started = sdl2.SDL_Init(sdl2.SDL_INIT_VIDEO | sdl2.SDL_INIT_GAMECONTROLLER) == 0
        unseen = started and sdl2.SDL_GetCurrentVideoDriver() in _UNSEEN_DRIVERS
        place, size = (sdl2.SDL_WINDOWPOS_CENTERED,) * 2, (pixels[0] * scale, pixels[1] * scale)
        window = started and sdl2.SDL_CreateWindow(title.encode(), *place, *size, sdl2.SDL_WINDOW_RESIZABLE)
        self._renderer = window and sdl2.SDL_CreateRenderer(window, -1, 0)
        if not self._renderer or (unseen and not os.environ.get("SDL_VIDEODRIVER")):
            cause = "there is no display" if unseen else sdl2.SDL_GetError().decode(errors="replace")
            self.close()
            raise BadInput(f"No window can be opened: {cause}. {advice}")
        sdl2.SDL_RenderSetLogicalSize(self._renderer, *pixels)
        self._texture = sdl2.SDL_CreateTexture(
            self._renderer, sdl2.SDL_PIXELFORMAT_RGB24, sdl2.SDL_TEXTUREACCESS_STREAMING, *pixels
        )
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        self.closed = self.paused = self.hurrying = False

    def buttons(self) -> frozenset[str]:
        """Polls for input, and returns the buttons that are held or were tapped since the last call."""
        event, self._tapped = sdl2.SDL_Event(), set()
        while sdl2.SDL_PollEvent(ctypes.byref(event)):
            self._handle(event)
        return frozenset(self._held | self._tapped)

    def show(self, screen: Image) -> None:
        sdl2.SDL_UpdateTexture(self._texture, None, screen.tobytes(), 3 * screen.width)
        sdl2.SDL_RenderClear(self._renderer)
        sdl2.SDL_RenderCopy(self._renderer, self._texture, None, None)
        sdl2.SDL_RenderPresent(self._renderer)

    def close(self) -> None:
        sdl2.SDL_Quit()

    def _handle(self, event: Any) -> None:
        if event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP) and not event.key.repeat:
            key, down = event.key.keysym.sym, event.type == sdl2.SDL_KEYDOWN
            self._set(_KEYS.get(key), down)
            self.closed |= down and key == sdl2.SDLK_ESCAPE
            self.paused ^= down and key == sdl2.SDLK_p
            self.hurrying = down if key == sdl2.SDLK_SPACE else self.hurrying
        elif event.type in (sdl2.SDL_CONTROLLERBUTTONDOWN, sdl2.SDL_CONTROLLERBUTTONUP):
            self._set(_PAD_BUTTONS.get(event.cbutton.button), event.type == sdl2.SDL_CONTROLLERBUTTONDOWN)
        elif event.type == sdl2.SDL_CONTROLLERDEVICEADDED:
            sdl2.SDL_GameControllerOpen(event.cdevice.which)
        elif event.type == sdl2.SDL_QUIT:
            self.closed = True

    def _set(self, button: str | None, down: bool) -> None:
        if button and down:
            self._held.add(button)
            self._tapped.add(button)
        elif button:
            self._held.discard(button)

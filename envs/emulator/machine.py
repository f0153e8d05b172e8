"""PyBoy behind a buttons-only interface, with the frame counter as its clock."""

import hashlib
import io
import weakref
from collections.abc import Callable

from PIL.Image import Image, frombuffer
from pyboy import PyBoy
from pyboy.logging import INFO
from pyboy.utils import PyBoyException

from ...bridge.controls import BUTTONS, Press, wait

CLOCK_CARTRIDGES = (0x0F, 0x10)  # header byte 0x147


class _PyBoyWithoutWrappers(PyBoy):
    """PyBoy picks a game wrapper by the title. Some read the screen's layout on every call of `tick`."""

    cartridge_title = ""


class Emulator:
    """A headless, deterministic PyBoy. It implements the `Machine` protocol, which game adapters read.

    `on_change` is called with the frame and the held buttons whenever they change.
    """

    def __init__(
        self,
        image: bytes,
        on_change: Callable[[int, frozenset[str]], None] | None = None,
        battery_save: bytes | None = None,
        sound: bool = False,
    ) -> None:
        # A path would make PyBoy read and write files beside it, and sound changes some games' memory.
        self._pyboy = _PyBoyWithoutWrappers(
            io.BytesIO(image),
            ram_file=io.BytesIO(battery_save) if battery_save else None,
            window="null",
            sound_emulated=sound,
            log_level=INFO + 1,  # pyright: ignore[reportArgumentType]  # silent: INFO is its highest level
        )
        # A PyBoy that is still running when Python exits fails noisily in its destructor.
        self._stop = weakref.finalize(self, self._pyboy.stop, save=False)
        self._pyboy.set_emulation_speed(0)
        if image[0x147] in CLOCK_CARTRIDGES:
            self._pyboy.rtc_lock_experimental(True)
        self.memory = self._pyboy.memory
        self.registers = self._pyboy.register_file
        self._picture = frombuffer("RGBA", (160, 144), self._pyboy.screen.ndarray, "raw", "RGBA", 0, 1)
        self.frame = 0
        self.held: frozenset[str] = frozenset()
        self.on_change = on_change
        self.on_frame: Callable[[], None] | None = None  # if set, every frame is rendered for it
        self.always_renders = False  # the last frame of every press

    def run(self, press: Press, render: bool = False) -> None:
        """Holds exactly the press's buttons for its frames. `render` draws the last of those frames."""
        if press.frames == 0:
            return  # PyBoy would queue the buttons, and its queue is not saved in a state
        if press.buttons != self.held:
            # Releases, then presses, in a fixed order: a replay must raise the same interrupts.
            for button in BUTTONS:
                if button in self.held and button not in press.buttons:
                    self._pyboy.button_release(button)
            for button in BUTTONS:
                if button in press.buttons and button not in self.held:
                    self._pyboy.button_press(button)
            self.held = press.buttons
            if self.on_change:
                self.on_change(self.frame, self.held)
        if self.on_frame is None:
            self._pyboy.tick(press.frames, render or self.always_renders, False)
            self.frame += press.frames
            return
        for _ in range(press.frames):
            self._pyboy.tick(1, True, False)
            self.frame += 1
            self.on_frame()

    def release_all(self) -> None:
        """Runs one frame with nothing held, whatever a loaded state was holding."""
        self.held = frozenset(BUTTONS)
        self.run(wait(1))

    def wram_sha256(self) -> str:
        return hashlib.sha256(bytes(self.memory[0xC000:0xE000])).hexdigest()

    def screen(self) -> Image:
        """The last frame that was run with `render`."""
        image = self._pyboy.screen.image
        assert image is not None
        return image.convert("RGB")

    def grey_screen(self) -> Image:
        """The same in grey, for less."""
        return self._picture.convert("L")

    def screen_png(self) -> bytes:
        file = io.BytesIO()
        self.screen().save(file, "PNG")
        return file.getvalue()

    def save_state(self) -> bytes:
        state = io.BytesIO()
        self._pyboy.save_state(state)
        return state.getvalue()

    def load_state(self, state: bytes, frame: int = 0, held: frozenset[str] = frozenset()) -> None:
        """Loads a PyBoy state, and sets the frame counter and held buttons, which a state does not store.

        Raises ValueError if PyBoy cannot read all of the state. The emulator is then unusable.
        """
        file = io.BytesIO(state)
        try:
            self._pyboy.load_state(file)
        except PyBoyException as error:
            ended = file.tell() == len(state)
            raise ValueError("it ends too soon" if ended else str(error)) from None
        # A state does not name its game, but one from a cartridge with more RAM is too long.
        if file.read(1):
            raise ValueError("it is too long")
        self.frame, self.held = frame, held

    def close(self) -> None:
        self._stop()

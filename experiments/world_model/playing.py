"""`world-model play`: the model and the emulator side by side, under the same presses."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ...bridge.controls import Direction
from ...envs.emulator.window import PlayWindow
from ...envs.frames import HEIGHT, WIDTH
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import StartState
from ...games.cartridge import load_cartridge
from ...world_model.data.dataset import FrameContext
from ...world_model.data.kinds import Button, OutcomeKind
from ...world_model.data.stepping import Stepper
from ...world_model.evaluation.strips import SCALE, enlarged
from ...world_model.models.model import WorldModel
from ...world_model.models.weights import load_model, require_game
from ..environments import OPENING
from ..replay.starts import read_start
from ..start_states import start_states

KEYS_IN_WORDS = "arrows; A is A, S is B, Enter is Start; Backspace corrects the model now; Esc ends"
GAP, LINE = 6, 16  # pixels
PANE = SCALE * WIDTH, SCALE * HEIGHT
SIZE = 2 * PANE[0] + 3 * GAP, PANE[1] + 2 * (LINE + GAP)
REAL, IMAGINED = "gold", "deepskyblue"  # the colours of a pane's frame and title
SHOWN_SECONDS, GLANCE_SECONDS = 0.2, 0.01  # a picture stays up, and between looks at the keys


class SideBySide:
    """The model and the emulator, stepped together and drawn side by side.

    `interval` is the presses between corrections, which give the model the last four real stills.
    """

    def __init__(
        self,
        model: WorldModel,
        stepper: Stepper,
        start: StartState,
        interval: int | None,
        euler_steps: int,
        seed: int,
    ) -> None:
        self._model, self._stepper, self._interval, self._euler_steps = model, stepper, interval, euler_steps
        self._rng = np.random.default_rng(seed)
        self.real = self.predicted = FrameContext.at_rest(stepper.load(start).still[None])
        self.ahead = 0  # presses since the model's still was a real one
        self.outcomes = ("", "")  # the last consequence, by the head and by the game's memory

    def press(self, button: Button) -> Iterator[Image.Image]:
        """Steps both. Yields the picture of the prediction, and then that of a correction if one is due."""
        buttons, observation = np.array([button]), self._stepper.press(button)
        stills, kinds = self._model.predict(self.predicted, buttons, self._rng, self._euler_steps)
        self.predicted, self.real = (
            self.predicted.then(buttons, stills),
            self.real.then(buttons, observation.still[None]),
        )
        self.ahead += 1
        self.outcomes = OutcomeKind(kinds[0]).label, observation.kind.label
        yield self.picture()
        if self.ahead == self._interval:
            yield self.correct()

    def correct(self) -> Image.Image:
        """Replaces the model's context with the real one."""
        self.predicted, self.ahead, self.outcomes = self.real, 0, ("", self.outcomes[1])
        return self.picture()

    def picture(self) -> Image.Image:
        picture = Image.new("RGB", SIZE)
        pen = ImageDraw.Draw(picture)
        left = (f"MODEL, {self.ahead} ahead", IMAGINED) if self.ahead else ("REAL, given to the model", REAL)
        panes = (self.predicted, *left), (self.real, "REAL, the emulator", REAL)
        for place, (context, title, colour) in enumerate(panes):
            x, y = GAP + place * (PANE[0] + GAP), LINE + GAP
            pen.text((x, GAP - 1), title, colour)
            pen.rectangle((x - 2, y - 2, x + PANE[0] + 1, y + PANE[1] + 1), colour)
            picture.paste(enlarged(context.stills[0, -1]), (x, y))
            pen.text((x, y + PANE[1] + GAP), self.outcomes[place], "white")
        return picture


@contextmanager
def open_side_by_side(
    path: Path | None,
    model_file: Path | None,
    state: Path | None,
    interval: int | None,
    euler_steps: int,
    seed: int,
) -> Iterator[SideBySide]:
    """Loads the game and the model. Without `state`, play starts in the early area with the most exits."""
    cartridge, (model, card) = load_cartridge(path, seed), load_model(model_file)
    require_game(card, cartridge.adapter.name)
    session = EmulatorSession(cartridge)
    with closing(session.emulator):
        if state:
            start = StartState.pack("", read_start(state, cartridge))
        else:
            areas = session.game.atlas.areas
            start = max(
                reversed(start_states(cartridge, OPENING)),
                key=lambda each: len({link.target.area for link in areas[each.area].links}),
            )
        yield SideBySide(model, Stepper(session), start, interval, euler_steps, seed)


def play_by_keyboard(pair: SideBySide, scale: int) -> None:
    advice = "Play on a desktop, or give --presses and --video."
    with closing(PlayWindow("Tallgrass: the world model", scale, SIZE, advice)) as window:
        picture, before = pair.picture(), frozenset[str]()
        while not window.closed:
            held = window.buttons()
            # A direction repeats while it is held. Other buttons count once.
            names = held - before | held & {direction.button for direction in Direction}
            button, before = next((each for each in Button if each.name.lower() in names), None), held
            if "select" in names:
                picture = pair.correct()
            elif button is not None:
                for picture in pair.press(button):
                    window.show(picture)
                    time.sleep(SHOWN_SECONDS)
            window.show(picture)
            time.sleep(GLANCE_SECONDS)


def play_presses(pair: SideBySide, presses: Sequence[Button], video: Path | None) -> list[tuple[str, str]]:
    """Plays a list of presses. Returns each one's outcome, by the head and by the game's memory."""
    pictures, outcomes = [pair.picture()], []
    for button in presses:
        shown = pair.press(button)
        pictures.append(next(shown))
        outcomes.append(pair.outcomes)
        pictures += shown
    if video:
        pictures[0].save(video, "GIF", save_all=True, append_images=pictures[1:], duration=400, loop=0)
    return outcomes

"""Start states from random presses, and whether the agent regains control from them."""

from contextlib import closing

from tallgrass.bridge.controls import Direction, hold, wait
from tallgrass.bridge.snapshot import Mode
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.emulator.start_states import prepare_start_state

from .rig import Rig

BUTTONS = ("a",) * 6 + ("down",) * 3 + ("up", "left", "right", "b", "select", "start")
MOST_FRAMES = 60_000


def press_at_random(emulator, rng, first=()):
    """Mostly A, which leads deep into menus. The last press may still be held."""
    for button in (*first, *rng.choices(BUTTONS, k=rng.randrange(30))):
        emulator.run(hold(button, frames=rng.randint(4, 12)))
        emulator.run(wait(rng.randint(20, 70)))
    emulator.run(hold(rng.choice(BUTTONS), frames=rng.randint(0, 12)))


def until_free(rig):
    deadline = rig.machine.frame + MOST_FRAMES
    while rig.game.mode() is not Mode.FREE:
        assert not rig.tree.stuck, rig.tree.stuck
        assert rig.machine.frame < deadline, f"{rig.game._pad.screen()}: {rig.game.screen_text()}"
        rig.tick()
    return rig.now.position


def regain_control(cartridge, path):
    """Plays from a state until the player has taken a step. Returns the rig, and the screen it began on."""
    state = prepare_start_state(path, cartridge)
    with closing(Emulator(cartridge.image)) as emulator:
        emulator.load_state(state)
        rig = Rig(cartridge.adapter.make_game(cartridge.image, emulator, 0), emulator, walker="astar")
        screen = rig.game._pad.screen()
        before = until_free(rig)
        for direction in (*Direction, *Direction):
            for press in rig.game.step(direction):
                emulator.run(press)
            if until_free(rig) != before:
                return rig, screen
        raise AssertionError(f"the player seems free at {before}, and cannot move")

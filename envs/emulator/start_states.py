"""`--state`: turning a user's PyBoy state or battery save into the state at a run's frame 0."""

from contextlib import closing
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...games.cartridge import Cartridge, read_limited
from .machine import Emulator
from .old_states import upgrade_state

MAX_STATE_BYTES = 1 << 20
# A cartridge's RAM, with the clock that some emulators append. No PyBoy state has one of these sizes.
BATTERY_SAVE_SIZES = {(512 << doublings) + clock for doublings in range(9) for clock in (0, 44, 48)}


def prepare_start_state(path: Path, cartridge: Cartridge) -> bytes:
    """Reads a state or battery save, and returns a state in this PyBoy's format with no button held."""
    data = read_limited(path, "state or battery save", MAX_STATE_BYTES)
    convert = _from_battery_save if len(data) in BATTERY_SAVE_SIZES else _from_state
    try:
        return convert(data, cartridge)
    except BadInput as error:
        raise BadInput(f"{path} cannot start {cartridge.adapter.name}. {error}") from None


def _from_battery_save(data: bytes, cartridge: Cartridge) -> bytes:
    cartridge.adapter.check_battery_save(data)
    with closing(Emulator(cartridge.image, battery_save=data)) as emulator:
        return emulator.save_state()


def _from_state(data: bytes, cartridge: Cartridge) -> bytes:
    if not data:
        raise BadInput("It is empty.")
    with closing(Emulator(cartridge.image)) as emulator:
        try:
            emulator.load_state(upgrade_state(data))
        except ValueError as error:
            raise BadInput(
                f"It is no battery save, and as a PyBoy state of this game it does not load ({error}). "
                "It may be damaged, or from another game or emulator."
            ) from None
        cartridge.adapter.check_state(cartridge.image, emulator)
        emulator.release_all()
        return emulator.save_state()

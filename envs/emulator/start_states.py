"""`--state`: turning a user's PyBoy state or battery save into the state at a run's frame 0."""

from contextlib import closing
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...games.cartridge import Cartridge, read_limited
from .machine import Emulator
from .old_states import CURRENT_FORMAT, FIRST_FORMAT, upgrade_state
from .release import PYBOY, other_pyboy

MAX_STATE_BYTES = 1 << 20
RAM_SIZES = [512 << doublings for doublings in range(9)]  # of cartridges. No PyBoy state is near one of these
MAX_TRAILER = 256  # bytes; many emulators and the Virtual Console put their clock after the RAM
NEAR_FORMATS = 30  # past the current one; a first byte beyond them is hardly a format's number
WAY_OUT = "Load it in the emulator that made it, save in the game, and give that battery save."


def prepare_start_state(path: Path, cartridge: Cartridge) -> bytes:
    """Reads a state or battery save, and returns a state in this PyBoy's format with no button held."""
    data = read_limited(path, "state or battery save", MAX_STATE_BYTES)
    ram = next((size for size in RAM_SIZES if 0 <= len(data) - size <= MAX_TRAILER), None)
    try:
        return _from_battery_save(data[:ram], cartridge) if ram else _from_state(data, cartridge)
    except BadInput as error:
        raise BadInput(f"{path} cannot start {cartridge.adapter.name}. {error}") from None


def _from_battery_save(data: bytes, cartridge: Cartridge) -> bytes:
    cartridge.adapter.check_battery_save(data)
    with closing(Emulator(cartridge.image, battery_save=data)) as emulator:
        return _checked(emulator, cartridge).save_state()


def _from_state(data: bytes, cartridge: Cartridge) -> bytes:
    if not data:
        raise BadInput("It is empty.")
    with closing(Emulator(cartridge.image)) as emulator:
        try:
            emulator.load_state(data if other_pyboy() else upgrade_state(data, cartridge.image))
        except ValueError as error:
            raise BadInput(_why_not_loaded(data[0], str(error))) from None
        _checked(emulator, cartridge).release_all()
        return emulator.save_state()


def _checked(emulator: Emulator, cartridge: Cartridge) -> Emulator:
    cartridge.adapter.check_state(cartridge.image, emulator)
    cartridge.adapter.keep_saved_time(emulator.memory)
    return emulator


def _why_not_loaded(first_byte: int, cause: str) -> str:
    if advice := other_pyboy():
        return f"The emulator does not load it. {advice}"
    failure = f"It is no battery save, and as a PyBoy state of this game it does not load ({cause})."
    if 1 < first_byte < FIRST_FORMAT:
        return f"{failure} It seems to be from a PyBoy before 1.5. {WAY_OUT}"
    if CURRENT_FORMAT < first_byte < CURRENT_FORMAT + NEAR_FORMATS:
        return f"{failure} It may be from a PyBoy after {PYBOY}, or from another emulator. {WAY_OUT}"
    return f"{failure} It may be damaged, or from another game or emulator. {WAY_OUT}"

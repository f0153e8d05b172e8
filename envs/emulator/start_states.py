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
SMALLEST_STATE = 0x8000 + MAX_TRAILER
WAY_OUT = "Load it in the emulator that made it, save in the game, and give that battery save."


def prepare_start_state(path: Path, cartridge: Cartridge) -> bytes:
    """Reads a state or battery save, and returns a state in this PyBoy's format with no button held."""
    data = read_limited(path, "state or battery save", MAX_STATE_BYTES)
    try:
        return (
            _from_battery_save(ram, cartridge) if (ram := saved_ram(data)) else _from_state(data, cartridge)
        )
    except BadInput as error:
        raise BadInput(f"{path} cannot start {cartridge.adapter.name}. {error}") from None


def saved_ram(data: bytes) -> bytes | None:
    """The cartridge's RAM in a battery save. None for a file that has no battery save's size."""
    return next((data[:size] for size in RAM_SIZES if 0 <= len(data) - size <= MAX_TRAILER), None)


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
            raise BadInput(_why_not_loaded(data, str(error))) from None
        _checked(emulator, cartridge).release_all()
        return emulator.save_state()


def _checked(emulator: Emulator, cartridge: Cartridge) -> Emulator:
    cartridge.adapter.check_state(cartridge.image, emulator)
    cartridge.adapter.keep_saved_time(emulator.memory)
    return emulator


def _why_not_loaded(data: bytes, cause: str) -> str:
    if data.startswith(b"PK"):
        return "It is a zip. Unpack it, and give the battery save or the PyBoy state in it."
    if advice := other_pyboy():
        return f"The emulator does not load it. {advice}"
    if len(data) >= SMALLEST_STATE and 1 < data[0] < FIRST_FORMAT:
        return f"It seems to be a state of a PyBoy before 1.5. {WAY_OUT}"
    if len(data) >= SMALLEST_STATE and FIRST_FORMAT <= data[0] <= CURRENT_FORMAT:
        return (
            f"It looks like a PyBoy state, but does not load with this cartridge ({cause}). "
            "If it is of another game, give that cartridge. Otherwise it is damaged."
        )
    return (
        f"It is no state of PyBoy up to {PYBOY}, and no whole battery save: it has {len(data):,} bytes, "
        "where most saves have 32,768. It may be cut short, or the state of another emulator or a newer "
        f"PyBoy. {WAY_OUT}"
    )

"""The checks that `play` makes before it starts, each reported whether or not another failed."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import requires, version

from ..bridge.io.errors import BadInput
from ..envs.emulator.machine import Emulator
from ..envs.emulator.start_states import prepare_start_state
from ..executor.navigation.walkers import make_walker, policy_file
from ..games.cartridge import Cartridge, load_cartridge
from ..planner.registry import check_planner
from .models import model_options
from .settings import Settings


@dataclass(frozen=True)
class CheckResult:
    part: str
    ok: bool
    detail: str


def examine(settings: Settings) -> list[CheckResult]:
    @cache
    def cartridge() -> Cartridge:
        return load_cartridge(settings.cartridge, settings.seed, settings.symbols)

    loaded = _finding("cartridge", lambda: _check_cartridge(cartridge(), settings.seed))
    findings = [_finding("emulator", _check_emulator), loaded]
    if (state := settings.state) and loaded.ok:

        def check_state() -> str:
            prepare_start_state(state, cartridge())
            return f"{state} belongs to {cartridge().adapter.name}"

        findings.append(_finding("state", check_state))
    findings.append(_finding("executor", lambda: _check_executor(settings.executor)))
    for part, spec in (("planner", settings.planner), ("advisor", settings.advisor)):
        if spec:
            findings.append(_finding(part, partial(check_planner, spec, model_options(settings))))
    return findings


def _finding(part: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(part, True, check())
    except BadInput as error:
        return CheckResult(part, False, str(error))


def _check_emulator() -> str:
    pinned = next(needed for needed in requires("tallgrass") or () if needed.startswith("pyboy"))
    installed = version("pyboy")
    if pinned != f"pyboy=={installed}":
        raise BadInput(f"PyBoy {installed} would not repeat others' runs. Run `pip install {pinned}`.")
    return f"PyBoy {installed}"


def _check_cartridge(cartridge: Cartridge, seed: int) -> str:
    with closing(Emulator(cartridge.image)) as emulator:
        game = cartridge.adapter.make_game(cartridge.image, emulator, seed)
        return f"{cartridge.adapter.name}, with {len(game.atlas.areas)} areas (SHA-1 {cartridge.sha1})"


def _check_executor(spec: str) -> str:
    make_walker(spec, 0)
    return f"{path} loads" if (path := policy_file(spec)) else f"{spec} needs no policy"

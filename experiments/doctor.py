"""The checks that `play` makes before it starts, each reported whether or not another failed."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..bridge.io.errors import BadInput
from ..bridge.io.user_code import names_class
from ..envs.emulator.machine import Emulator
from ..envs.emulator.release import PYBOY, other_pyboy
from ..executor.battle.battlers import battle_policy_file
from ..executor.navigation.walkers import make_walker, policy_file
from ..executor.skills.policies import is_skill_policy, make_skill_policy
from ..games.cartridge import Cartridge, load_cartridge
from ..planner.registry import check_planner
from .agent import check_agent
from .replay.starts import on_its_cartridge, read_start
from .settings import Settings
from .user_modules import load_additions


@dataclass(frozen=True)
class CheckResult:
    """What one check found. If it is not `ok`, the `detail` says how to fix it."""

    part: str
    ok: bool
    detail: str


def run_checks(settings: Settings) -> list[CheckResult]:
    """Checks each part of a run. Those that need the game are left out if the cartridge cannot be used."""

    @cache
    def cartridge() -> Cartridge:
        played = on_its_cartridge(settings)
        return load_cartridge(played.cartridge, played.seed, played.symbols)

    loaded = _result_of("cartridge", lambda: _check_cartridge(cartridge(), settings.seed))
    results = [_result_of("emulator", _check_emulator), loaded]
    if (state := settings.state) and loaded.ok:

        def check_state() -> str:
            read_start(state, cartridge())
            return f"{state} belongs to {cartridge().adapter.name}"

        results.append(_result_of("state", check_state))
    results.append(_result_of("executor", lambda: _check_executor(settings.executor, settings.extend)))
    if loaded.ok:
        results.append(_result_of("battle", lambda: _check_battler(settings.battle, cartridge())))
    if settings.extend and loaded.ok:
        results.append(_result_of("extend", lambda: _check_extensions(settings.extend, cartridge())))
    results.append(_result_of("planner", partial(check_planner, settings.planner, settings)))
    if settings.advisor:
        with_menu = settings.model_copy(update={"interface": "menu"})
        results.append(_result_of("advisor", partial(check_planner, settings.advisor, with_menu)))
    return results


def _result_of(part: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(part, True, check())
    except BadInput as error:
        return CheckResult(part, False, str(error))


def _check_emulator() -> str:
    if advice := other_pyboy():
        raise BadInput(f"Others' runs would not repeat. {advice}")
    return f"PyBoy {PYBOY}"


def _check_cartridge(cartridge: Cartridge, seed: int) -> str:
    with closing(Emulator(cartridge.image)) as emulator:
        game = cartridge.adapter.make_game(cartridge.image, emulator, seed)
        return f"{cartridge.adapter.name}, with {len(game.atlas.areas)} areas (SHA-1 {cartridge.sha1})"


def _check_executor(spec: str, modules: tuple[str, ...]) -> str:
    make_walker(spec, 0)
    if is_skill_policy(spec):
        load_additions(modules)
        make_skill_policy(spec, 0)
    return _usable(spec, policy_file(spec))


def _check_battler(spec: str, cartridge: Cartridge) -> str:
    if spec == "model":
        return "the planner's or the advisor's model picks attacks"
    check_agent(Settings(battle=spec), cartridge)
    return _usable(spec, battle_policy_file(spec))


def _usable(spec: str, policy: Path | None) -> str:
    return f"{policy or spec} loads" if policy or names_class(spec) else f"{spec} needs no policy"


def _check_extensions(modules: tuple[str, ...], cartridge: Cartridge) -> str:
    check_agent(Settings(extend=modules), cartridge)
    added = load_additions(modules)
    return (
        f"{', '.join(modules)}: branches {len(added.tree.branches)}, "
        f"kinds of subgoal {len(added.tree.kinds)}, option sources {len(added.option_sources)}"
    )

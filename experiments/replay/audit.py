"""`tallgrass audit`: checks a run against the Nuzlocke rules from its presses, ignoring its events."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from ...bridge.io.errors import BadInput
from ...bridge.ledger import Tally
from ...bridge.nuzlocke.clauses import USUAL_CLAUSES, parse_clauses, spell_clauses
from ...bridge.nuzlocke.referee import NuzlockeReferee
from ...envs.emulator.checksums import Drift, checked, read_checksums
from ...envs.emulator.input_log import read_presses
from ...envs.emulator.machine import Emulator
from ...envs.emulator.movies import refuse_foreign
from ...envs.emulator.start_states import MAX_STATE_BYTES
from ...envs.wrappers import NuzlockeWrapper
from ...games.cartridge import Cartridge, load_cartridge, read_limited
from ..run.folder import RunFolder
from ..run.provenance import find_cartridge, require_same_emulator
from ..settings import DEFAULT_MAX_FRAMES
from .verify import emulator_at_start


class Audit(Tally):
    """The result of `audit`: the referee's tally, and what was replayed."""

    format_version: Literal[1] = 1
    game: str
    clauses: str
    frames: int  # that were replayed
    milestones: tuple[str, ...]
    reproduces: bool | None  # None for a log with no summary to compare with


class _Source(NamedTuple):
    cartridge: Cartridge
    emulator: Emulator
    clauses: str


def audit(
    log: Path,
    *,
    cartridge: Path | None = None,
    clauses: str | None = None,
    state: Path | None = None,
    on_progress: Callable[[int, int], None] = lambda frame, last: None,
) -> Audit:
    """Replays a log with the Nuzlocke referee watching. It stops where the replay diverges.

    `log` is a run's folder, or an inputs.csv with its `cartridge` and any start `state`. `clauses` replaces
    those that the run was played under.
    """
    log, asked = Path(log), None if clauses is None else parse_clauses(clauses)
    if not log.exists():
        raise BadInput(f"There is no run or input log at {log}.")
    refuse_foreign(log)
    folder = RunFolder(log) if log.is_dir() else None
    summary, inputs = folder and folder.read_summary(), folder.inputs if folder else log
    limit = summary.frames if summary else DEFAULT_MAX_FRAMES
    source = _open_run(folder, cartridge, state) if folder else _open_log(cartridge, state)
    with closing(source.emulator) as emulator:
        last = sum(press.frames for press in read_presses(inputs, limit))  # a bad row is refused at once
        game = source.cartridge.adapter.make_game(source.cartridge.image, emulator, 0)
        referee = NuzlockeReferee(game, parse_clauses(source.clauses) if asked is None else asked)
        refereed = NuzlockeWrapper(emulator, game, referee)
        checksums = read_checksums(folder.checksums) if folder else iter(())
        try:
            for press in checked(read_presses(inputs, limit), emulator, checksums):
                refereed.run(press)
                on_progress(emulator.frame, last)
            reproduces = summary and (last, emulator.wram_sha256()) == (summary.frames, summary.wram_sha256)
        except Drift:
            reproduces = False
        refereed.look()
        referee.finish()
        return Audit(
            **dict(referee.ledger.tally),
            game=source.cartridge.adapter.name,
            clauses=spell_clauses(referee.clauses),
            frames=emulator.frame,
            milestones=game.snapshot().milestones,
            reproduces=reproduces,
        )


def _open_run(folder: RunFolder, moved_to: Path | None, state: Path | None) -> _Source:
    if state:
        raise BadInput("A run's folder holds its own start. --state is for a bare input log.")
    manifest = folder.read_manifest()
    require_same_emulator(manifest)
    cartridge = find_cartridge(folder, manifest, moved_to)
    return _Source(cartridge, emulator_at_start(folder, manifest, cartridge.image), manifest.settings.clauses)


def _open_log(path: Path | None, state: Path | None) -> _Source:
    if path is None:
        raise BadInput("A bare input log needs --cartridge FILE. For a run, give its folder.")
    cartridge = load_cartridge(path)
    emulator = Emulator(cartridge.image)
    if state:
        try:
            emulator.load_state(read_limited(state, "state", MAX_STATE_BYTES))
        except ValueError as error:
            raise BadInput(f"{state} is no PyBoy state of {cartridge.adapter.name}: {error}.") from None
    return _Source(cartridge, emulator, USUAL_CLAUSES)

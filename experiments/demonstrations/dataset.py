"""`tallgrass dataset`: replays run folders into Minari datasets, with a train/test split by run."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ...bridge.io.errors import BadInput
from ...bridge.io.files import contents
from ...bridge.io.home import without_home
from ...envs.emulator.input_log import read_presses
from ...games.adapters import bundled_image
from ...games.cartridge import Cartridge
from ..replay.verify import read_ended
from ..run.folder import RunFolder
from ..run.provenance import find_cartridge
from ..run.records import Manifest, Summary
from .agreement import count_matches
from .battles import battle_episodes
from .decoding import decode_run
from .storage import INDEX, KINDS, SPLITS, Source, dataset_id, pack, unpack, write_dataset
from .walks import walk_episodes

PARTS = ".parts"  # each run's episodes, until all are replayed
OPENING = 10_000  # frames; runs that agree this far are the same game played twice


class RunReport(BaseModel):
    """What one run contributed to a dataset: an entry of `runs` in dataset.json."""

    run: str  # a hash of its presses, so the same under any name
    folder: str = ""
    split: str = ""
    game: str
    player: str
    rules: str
    frames: int
    drift: str | None
    episodes: dict[str, int]  # these three by policy
    transitions: dict[str, int]
    left_out: dict[str, int]  # choices that no action stands for, and steps that are in no episode
    forced_choices: int
    logged_choices: int  # the agent's runs only
    matching_choices: int


class DatasetReport(BaseModel):
    """dataset.json: the datasets and their runs. It is written last, so it marks a complete folder."""

    format_version: Literal[1] = 1
    seed: int
    test_share: float
    datasets: list[str]
    runs: list[RunReport]
    duplicates: list[str]  # folders that repeat another's presses
    choice_agreement: float | None


@dataclass(frozen=True)
class _Run:
    folder: RunFolder
    manifest: Manifest
    summary: Summary
    cartridge: Cartridge
    cartridge_path: Path | None
    id: str
    opening: str


def build_dataset(
    paths: Sequence[Path],
    out: Path,
    *,
    cartridge: Path | None = None,
    test_share: float = 0.2,
    seed: int = 0,
    on_progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> DatasetReport:
    """Replays runs, and writes a dataset into `out` for each policy and split.

    After an interruption, the same call skips the runs that were replayed. Progress is in frames.
    """
    found = [_open(RunFolder(path), cartridge) for path in _run_folders(paths)]
    firsts: dict[str, _Run] = {}
    runs = [run for run in found if firsts.setdefault(run.id, run) is run]
    root, parts = RunFolder(out), RunFolder(out / PARTS)
    _require_unused(out)
    with root.locked():
        _require_unused(out)
        parts.path.mkdir(exist_ok=True)
        splits, total, done = _split(runs, test_share, seed), sum(run.summary.frames for run in runs), 0
        reports = []
        for run in runs:
            if not _part(parts, run, "report").exists():
                _replay(run, parts, lambda frame, done=done: on_progress(done + frame, total))
            report = RunReport.model_validate_json(_part(parts, run, "report").read_bytes())
            reports.append(
                report.model_copy(update={"folder": _plain(run.folder.path), "split": splits[run.id]})
            )
            on_progress(done := done + run.summary.frames, total)
        datasets, sources = [], _sources(runs, root)
        for policy in KINDS:
            for split in SPLITS:
                shutil.rmtree(out / dataset_id(policy, split), ignore_errors=True)  # a killed call's
                pairs = zip(runs, reports, strict=True)
                if chosen := [run for run, told in pairs if told.split == split and told.episodes[policy]]:
                    batches = (unpack(_part(parts, run, policy)) for run in chosen)
                    write_dataset(out, policy, split, [sources[run.id] for run in chosen], batches)
                    datasets.append(dataset_id(policy, split))
        logged = sum(report.logged_choices for report in reports)
        whole = DatasetReport(
            seed=seed,
            test_share=test_share,
            datasets=datasets,
            runs=reports,
            duplicates=[_plain(run.folder.path) for run in found if firsts[run.id] is not run],
            choice_agreement=sum(report.matching_choices for report in reports) / logged if logged else None,
        )
        root.write(out / INDEX, whole.model_dump_json(indent=2).encode())
        shutil.rmtree(parts.path)
    return whole


def _run_folders(paths: Sequence[Path]) -> Iterator[Path]:
    """The run folders among these paths, or directly inside them."""
    for path in paths:
        inside = [] if RunFolder(path).manifest.exists() else sorted(path.glob("*/run.json"))
        yield from [manifest.parent for manifest in inside] or [path]


def _open(folder: RunFolder, moved_to: Path | None) -> _Run:
    """Opens a run and hashes its presses. A bad log is thus found before any run is replayed."""
    manifest, summary = read_ended(folder)
    path = folder.cartridge if folder.cartridge.exists() else moved_to or manifest.settings.cartridge
    cartridge = find_cartridge(folder, manifest, path)
    start = folder.start_state.read_bytes() if folder.start_state.is_file() else b""
    whole, frame = hashlib.sha256(cartridge.sha1.encode() + start), 0
    opening = whole.copy()
    for buttons, frames in read_presses(folder.inputs, summary.frames):
        row = f"{frame} {sorted(buttons)}".encode() if buttons else b""
        whole.update(row + b"%d" % frames * bool(buttons))
        opening.update(row if frame < OPENING else b"")
        frame += frames
    return _Run(folder, manifest, summary, cartridge, path, whole.hexdigest()[:16], opening.hexdigest())


def _sources(runs: Sequence[_Run], root: RunFolder) -> dict[str, Source]:
    """What each run played, by run id. Runs of one image name it alike, wherever each found it."""
    sources = {}
    for sha1 in {run.cartridge.sha1 for run in runs}:
        alike = [run for run in runs if run.cartridge.sha1 == sha1]
        image = _image_kwargs(alike, root)
        for run in alike:
            settings, kwargs = run.manifest.settings, dict(image)
            if symbols := run.cartridge.symbols:
                kwargs["symbols"] = _keep(root, symbols, "sym")
            clauses = settings.clauses if settings.rules == "nuzlocke" else None
            sources[run.id] = Source(
                run.id, run.manifest.game, sha1, settings.rules, clauses, without_home(kwargs)
            )
    return sources


def _image_kwargs(runs: Sequence[_Run], root: RunFolder) -> dict[str, Any]:
    """The arguments of `gym.make` for the image that these runs share. A user's own is never copied."""
    cartridge, path = runs[0].cartridge, runs[0].cartridge_path
    if path and not cartridge.adapter.bundled:
        return {"cartridge": str(path.absolute())}
    # A run that was given its world as a file, as an import is, may have any seed.
    for seed in {run.manifest.settings.seed for run in runs}:
        if bundled_image(seed) == cartridge.image:
            return {"world": seed}
    return {"cartridge": _keep(root, cartridge.image, "gb")}


def _keep(root: RunFolder, content: bytes, suffix: str) -> str:
    """Copies a file beside the datasets, where it outlasts the run folders, and returns its path."""
    path = root.path / f"{hashlib.sha1(content).hexdigest()}.{suffix}"
    root.write(path, content)
    return str(path.absolute())


def _require_unused(out: Path) -> None:
    if (out / INDEX).exists():
        raise BadInput(f"{out} already holds a dataset. Give another --out.")
    if out.is_dir() and not (out / PARTS).exists() and contents(out):
        raise BadInput(f"{out} is not empty. Give a new or empty folder as --out.")


def _split(runs: Sequence[_Run], test_share: float, seed: int) -> dict[str, str]:
    """Each run's split, by id. Runs with the same opening stay together; two openings fill both splits."""
    openings = sorted(
        {run.opening for run in runs}, key=lambda one: hashlib.sha256(f"{seed}{one}".encode()).digest()
    )
    held_out = min(len(openings) - 1, max(test_share > 0, round(test_share * len(openings))))
    return {run.id: "test" if run.opening in openings[:held_out] else "train" for run in runs}


def _part(parts: RunFolder, run: _Run, name: str) -> Path:
    """The temporary file of one run's episodes or report."""
    versions = "-".join(str(kind.observation_version) for kind in KINDS.values())
    return parts.path / f"{run.id}-{versions}.{name}"


def _plain(text: object) -> str:
    """Text as valid UTF-8, which HDF5 and JSON need and a file's name may not be."""
    return str(text).encode(errors="replace").decode()


def who_played(manifest: Manifest, summary: Summary) -> dict[str, str]:
    """The `player` and `name` of a run's episodes. An imported log is never labelled as a person's."""
    if recording := manifest.recording:
        return {"player": "person" if recording.source == "window" else "imported", "name": recording.player}
    settings = manifest.settings
    layers = {"planner": settings.planner, "executor": settings.executor, "battler": settings.battle}
    name = ", ".join(f"{layer} {Path(spec).name}" for layer, spec in layers.items())
    return {"player": "assisted agent" if summary.assisted else "agent", "name": _plain(name)}


def _replay(run: _Run, parts: RunFolder, on_frame: Callable[[int], None]) -> None:
    decoded = decode_run(run.folder, run.cartridge, on_frame)
    game, turns = decoded.game, [turn for observed in decoded.battles for turn in observed.turns]
    about = {"run": run.id, "game": run.manifest.game, "rules": run.manifest.settings.rules}
    about |= who_played(run.manifest, run.summary)
    episodes = {
        "battle": [
            episode for observed in decoded.battles for episode in battle_episodes(observed, game.rulebook)
        ],
        "navigate": list(walk_episodes(decoded.steps, game)),
    }
    for policy, found in episodes.items():
        parts.write(
            _part(parts, run, policy), pack([replace(one, notes={**about, **one.notes}) for one in found])
        )
    kept = {policy: sum(len(one.actions) for one in found) for policy, found in episodes.items()}
    comparable = not (run.manifest.recording or decoded.drift) and run.folder.events.exists()
    matching, logged = count_matches(run.folder, decoded.battles) if comparable else (0, 0)
    report = RunReport(
        run=run.id,
        game=about["game"],
        player=about["player"],
        rules=about["rules"],
        frames=decoded.drift.last_good if decoded.drift else run.summary.frames,
        drift=decoded.drift and str(decoded.drift),
        episodes={policy: len(found) for policy, found in episodes.items()},
        transitions=kept,
        left_out={"battle": len(turns) - kept["battle"], "navigate": len(decoded.steps) - kept["navigate"]},
        forced_choices=sum(turn.forced for turn in turns),
        logged_choices=logged,
        matching_choices=matching,
    )
    parts.write(_part(parts, run, "report"), report.model_dump_json().encode())

"""`tallgrass bench`: the agent's speed and memory, against bare PyBoy on the same presses."""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...envs.emulator.input_log import read_presses
from ..replay.verify import open_replay
from ..run.folder import RunFolder
from ..run.launch import play
from ..run.playthrough import Progress
from ..run.records import RunOutcome
from ..settings import Settings
from .env_bench import EnvSpeed, bench_environments


@dataclass(frozen=True)
class Benchmark:
    """The result of `bench`."""

    game: str
    outcome: RunOutcome
    frames: int
    reproduces: bool
    setup_seconds: float  # reading the cartridge and loading the policy
    agent_seconds: float  # from the first frame to the last, with logs and checkpoints
    bare_seconds: float
    speed_ratio: float  # bare_seconds / agent_seconds
    cpu_ratio: float  # the same in processor time, which other programs disturb less
    halfway_memory_mb: float | None  # the process's peak when about half of the frames had run
    peak_memory_mb: float | None  # both are None on Windows
    folder_mb: float
    environments: dict[str, EnvSpeed]  # empty for a run that was stopped


def bench(
    settings: Settings,
    out: Path | None = None,
    *,
    stop: threading.Event | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Benchmark:
    """Plays a run, times its presses again on bare PyBoy, and times the environments.

    Without `out`, the run's folder is deleted afterwards.
    """
    if settings.clock == "realtime" or settings.window:
        raise BadInput("A benchmark runs unpaced. Give --clock fast or pause, and no --window.")
    peaks: dict[float, int] = {}  # each new peak in memory, and the frame at which it was first seen
    first_cpu: list[float] = []

    def observe(progress: Progress) -> None:
        if not first_cpu:
            first_cpu.append(time.process_time())
        peaks.setdefault(_peak_memory_mb(), progress.frame)
        if on_progress:
            on_progress(progress)

    with tempfile.TemporaryDirectory(prefix="tallgrass-bench-") as scratch:
        folder = RunFolder(Path(out or scratch))
        summary = play(settings, folder.path, stop=stop, on_progress=observe)
        agent_cpu, peak = time.process_time() - first_cpu[0], _peak_memory_mb()
        bare_seconds, bare_cpu, wram_sha256 = _time_bare(folder)
        folder_bytes = sum(file.stat().st_size for file in folder.path.iterdir())
    stopped = summary.outcome == "stopped"
    speeds = {} if stopped else bench_environments(settings.cartridge, settings.seed, summary.frames)
    agent_seconds = summary.wall_seconds - summary.setup_seconds
    return Benchmark(
        game=summary.game,
        outcome=summary.outcome,
        frames=summary.frames,
        reproduces=wram_sha256 == summary.wram_sha256,
        setup_seconds=summary.setup_seconds,
        agent_seconds=round(agent_seconds, 3),
        bare_seconds=round(bare_seconds, 3),
        speed_ratio=round(bare_seconds / agent_seconds, 3),
        cpu_ratio=round(bare_cpu / agent_cpu, 3),
        halfway_memory_mb=max(size for size, frame in peaks.items() if frame <= summary.frames / 2) or None,
        peak_memory_mb=peak or None,
        folder_mb=round(folder_bytes / 1e6, 2),
        environments=speeds,
    )


def _time_bare(folder: RunFolder) -> tuple[float, float, str]:
    """The wall time, CPU time and final memory hash of the log's presses alone. Parsing is not timed."""
    emulator, summary = open_replay(folder)
    presses = list(read_presses(folder.inputs, summary.frames))
    with closing(emulator):
        wall, cpu = time.perf_counter(), time.process_time()
        for press in presses:
            emulator.run(press)
        return time.perf_counter() - wall, time.process_time() - cpu, emulator.wram_sha256()


def _peak_memory_mb() -> float:
    try:
        import resource
    except ImportError:  # only Unix has it
        return 0.0

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6, 1)

"""`tallgrass bench`."""

from dataclasses import asdict
from pathlib import Path

import typer

from ...experiments.settings import Settings
from ..progress import ProgressDisplay
from ..terminal import print_json, print_rows, stdout_reserved, stop_on_interrupt


def bench(settings: Settings, out: Path | None, as_json: bool) -> None:
    """Time a run beside bare PyBoy on the same presses, and the environments. Only --out keeps it."""
    with stop_on_interrupt() as stop, stdout_reserved(), ProgressDisplay() as display:
        from ...experiments.evaluation.bench import bench as measure

        result = measure(settings, out, stop=stop, on_progress=display.update)
    if as_json:
        print_json(asdict(result))
    else:

        def pace(seconds: float) -> str:
            return f"{seconds:,.1f} s, {result.frames / max(seconds, 0.001):,.0f} frames a second"

        print(f"{result.game}: {result.frames:,} frames, outcome {result.outcome}.")
        print_rows(
            {
                "agent": f"{pace(result.agent_seconds)}, after {result.setup_seconds:.1f} s to start",
                "bare PyBoy": pace(result.bare_seconds),
                "ratio": f"{result.speed_ratio:.2f} of bare speed ({result.cpu_ratio:.2f} in processor time)",
                "memory": f"{result.peak_memory_mb:,.0f} MB peak, {result.halfway_memory_mb:,.0f} halfway",
                "run folder": f"{result.folder_mb:,.1f} MB",
                "replay": "reproduces" if result.reproduces else "DOES NOT reproduce",
            }.items()
        )
        for name, speed in result.environments.items():
            yardstick = "Navigate-v0's" if name == "NavigateGrid-v0" else "bare PyBoy's"
            print(f"  {name:<17}{speed.steps_per_second:,.0f} steps/s, {speed.ratio:.2f} times {yardstick}")
    raise typer.Exit(0 if result.reproduces and result.outcome in ("reached", "budget") else 1)

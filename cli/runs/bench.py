"""`tallgrass bench`: measure the speed of the agent and of the environments."""

from dataclasses import asdict

import typer

from ...bridge.io.signals import stop_on_signals
from ...experiments.settings import Settings
from ..options import Json, Out, with_settings
from ..progress import ProgressDisplay
from ..terminal import print_json, print_rows, stdout_reserved


@with_settings()
def bench(settings: Settings, out: Out = None, as_json: Json = False) -> None:
    """Time a run beside bare PyBoy on the same presses, and the environments. Only --out keeps it."""
    with stop_on_signals() as stop, stdout_reserved(), ProgressDisplay() as display:
        from ...experiments.evaluation.bench import bench as measure

        result = measure(settings, out, stop=stop, on_progress=display.update)
    if as_json:
        print_json(asdict(result))
    else:

        def pace(seconds: float) -> str:
            return f"{seconds:,.1f} s, {result.frames / max(seconds, 0.001):,.0f} frames a second"

        peak, halfway = result.peak_memory_mb, result.halfway_memory_mb
        print(f"{result.game}: {result.frames:,} frames, outcome {result.outcome}.")
        print_rows(
            {
                "agent": f"{pace(result.agent_seconds)}, after {result.setup_seconds:.1f} s to start",
                "bare PyBoy": pace(result.bare_seconds),
                "ratio": f"{result.speed_ratio:.2f} of bare speed ({result.cpu_ratio:.2f} in processor time)",
                "memory": f"{peak:,.0f} MB peak, {halfway:,.0f} halfway" if peak and halfway else "unknown",
                "run folder": f"{result.folder_mb:,.1f} MB",
                "replay": "reproduces" if result.reproduces else "DOES NOT reproduce",
            }.items()
        )
        for name, speed in result.environments.items():
            baseline = "Navigate-v0's" if name == "NavigateGrid-v0" else "bare PyBoy's"
            print(f"  {name:<17}{speed.steps_per_second:,.0f} steps/s, {speed.ratio:.2f} times {baseline}")
    raise typer.Exit(0 if result.reproduces and result.outcome in ("reached", "budget") else 1)

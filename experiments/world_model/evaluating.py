"""`world-model evaluate`: a model, held-out clips, and a folder for the report."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ...bridge.io.files import claimed, replace_file
from ...world_model.data.dataset import ClipDataset
from ...world_model.evaluation.evaluator import WorldModelEvaluator
from ...world_model.models.weights import load_model, require_game
from ...world_model.scores import WorldModelReport
from .collecting import OnProgress, collect, plan_collection

REPORT = "evaluation.json"
FRESH_WORLDS, FRESH_STEPS = 2, 6_000  # in all


def evaluate_model(
    cartridge: Path | None,
    model_file: Path | None,
    data: Path | None,
    out: Path,
    samples: int,
    seed: int,
    euler_steps: int,
    on_progress: OnProgress,
) -> WorldModelReport:
    """Evaluates a model, and writes the report into `out`. Without `data`, it collects held-out clips."""
    model, card = load_model(model_file)
    dataset = ClipDataset(data) if data else None
    steps = FRESH_STEPS if cartridge else FRESH_STEPS // FRESH_WORLDS
    plan = (
        dataset.plan if dataset else plan_collection(cartridge, seed, 0, FRESH_WORLDS, steps, card.data.until)
    )
    require_game(card, plan.game)
    with claimed(out, REPORT), TemporaryDirectory() as scratch:
        (out / REPORT).touch()  # so that the folder is known again after a kill
        dataset = dataset or collect(cartridge, plan, Path(scratch), on_progress)
        result = WorldModelEvaluator(model, dataset, samples, seed, euler_steps).evaluate(out, on_progress)
        replace_file(out / REPORT, result.model_dump_json(indent=1).encode())
    return result

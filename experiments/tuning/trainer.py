"""The tuning job: LoRA and a scoring head on a base model, in steps that can be resumed."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save

from ...bridge.io.errors import BadInput
from ...bridge.io.files import file_sha256, replace_file
from ...bridge.io.tensor_file import TensorFormat
from ...bridge.io.training_loop import TrainingJob, run_training
from ...planner.local.loading import head_scorer, with_adapter
from ...planner.local.scorers import HeadScorer
from ...planner.local.spec import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CARD, AdapterCard
from .dagger import ExampleSource
from .examples import Example, split_files
from .loss import chance_accuracy, hints_accuracy, menu_loss, top_choice
from .settings import TuningRecord, TuningRound, TuningSettings

EXAMPLES = "examples"
RANK, WARM_UP, MAX_GRAD_NORM = 16, 0.03, 1.0  # the warm-up is a share of the whole job
SAVE_SECONDS = 30.0
_CHECKPOINT = TensorFormat(
    "tallgrass.tuning", {"format_version": "1"}, "tuning checkpoint", "Give another --out."
)
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

# The record, what is being done, and how many examples the round has, once that is known.
TuningProgress = Callable[[TuningRecord, str, int | None], object]


def tune(
    settings: TuningSettings,
    out: Path,
    files: Sequence[Path] = (),
    start: Path | None = None,
    on_progress: TuningProgress = lambda *_: None,
) -> TuningRecord:
    """Tunes an adapter into `out`, going on from its checkpoint. Without files it runs DAgger.

    `start` is the folder of an adapter for the same base.
    """
    job = TuningJob(settings, files, start, on_progress)
    return run_training(job, out, job.report_progress)


class TuningJob(TrainingJob[TuningRecord]):
    """A step is one update. A round begins by getting its examples, and ends with the held-out ones."""

    written_early = (EXAMPLES,)

    def __init__(
        self, settings: TuningSettings, files: Sequence[Path], start: Path | None, on_progress: TuningProgress
    ) -> None:
        self._settings, self._on_progress = settings, on_progress
        self._split = split_files(files, settings.held_out, settings.seed) if files else None
        self._preparing = "reading" if files else "playing"
        torch.manual_seed(settings.seed)
        base = head_scorer(settings.base)
        lora = LoraConfig(
            task_type="TOKEN_CLS",
            r=RANK,
            lora_alpha=2 * RANK,
            target_modules="all-linear",
            exclude_modules=["score"],
        )
        model = with_adapter(base.model, start, trainable=True) if start else get_peft_model(base.model, lora)
        self._scorer = HeadScorer(model.eval(), base.tokenizer)
        self._weights = {name: one for name, one in model.named_parameters() if one.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), betas=(0.9, 0.98), weight_decay=0.0)
        self._record = TuningRecord(
            settings=settings,
            files=[file_sha256(path) for path in files],
            start=start and file_sha256(start / ADAPTER_WEIGHTS),
            skipped=self._split.skipped if self._split else 0,
        )
        self._examples: list[Example] | None = None  # of the current round

    def restore(self, checkpoint: Path) -> None:
        stored, tensors = _CHECKPOINT.read_with(checkpoint, "record", TuningRecord)
        for key, what in (
            ("settings", "other options"),
            ("files", "other files"),
            ("start", "another --from"),
        ):
            if getattr(stored, key) != getattr(self._record, key):
                raise BadInput(f"{checkpoint.parent} was tuned with {what}. Give the same, or another --out.")
        self._record, state = stored, self._optimizer.state_dict()
        for index, (name, weight) in enumerate(self._weights.items()):
            weight.data.copy_(torch.tensor(tensors[name]))
            state["state"][index] = {moment: torch.tensor(tensors[f"{name}/{moment}"]) for moment in _MOMENTS}
        self._optimizer.load_state_dict(state)

    def start(self, checkpoint: Path, resources: ExitStack) -> None:
        settings, record = self._settings, self._record
        self._source = ExampleSource(
            checkpoint.parent / EXAMPLES, settings.seed, lambda: self._report("playing")
        )
        self._report(self._preparing)
        self._held_out = self._split.held_out if self._split else self._source.held_out(settings.held_out)
        record.held_out = len(self._held_out)
        record.chance, record.hints = chance_accuracy(self._held_out), hints_accuracy(self._held_out)
        if record.start and not (record.rounds or record.trained):
            record.before = self._accuracy()

    @property
    def done(self) -> bool:
        return len(self._record.rounds) == self._settings.rounds

    def step(self) -> None:
        record, number = self._record, len(self._record.rounds)
        examples = self._examples = self._examples or self._round(number)
        batch = examples[record.trained : record.trained + self._settings.batch]
        self._update(
            batch, (number + (record.trained + len(batch) / 2) / len(examples)) / self._settings.rounds
        )
        self.save_seconds = SAVE_SECONDS
        if record.trained == len(examples):
            loss = record.loss_sum / len(examples)
            record.rounds.append(TuningRound(examples=len(examples), loss=loss, accuracy=self._accuracy()))
            record.trained, record.loss_sum, self._examples = 0, 0.0, None
            self.save_seconds = 0.0  # the next round's worlds are played with these very weights

    def save(self, checkpoint: Path) -> None:
        tensors = {}
        for name, weight in self._weights.items():
            tensors |= {
                name: weight,
                **{f"{name}/{key}": self._optimizer.state[weight][key] for key in _MOMENTS},
            }
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
        replace_file(checkpoint, _CHECKPOINT.encode(arrays, record=self._record.model_dump_json()))

    def finish(self, folder: Path) -> TuningRecord:
        model, base = self._scorer.model, self._settings.base.as_stored_in(folder)
        # PEFT would name the base by its place in this user's cache.
        config = model.active_peft_config.to_dict() | {
            "base_model_name_or_path": base.name,
            "revision": base.revision,
        }
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        results: Any = self._record.model_dump(mode="json", exclude={"format_version", "trained", "loss_sum"})
        del results["settings"]["base"]
        replace_file(folder / ADAPTER_WEIGHTS, save({name: one.cpu() for name, one in weights.items()}))
        replace_file(folder / ADAPTER_CONFIG, json.dumps(config, indent=2, default=sorted).encode())
        replace_file(folder / CARD, AdapterCard(base=base, tuning=results).model_dump_json(indent=2).encode())
        return self._record

    def _accuracy(self) -> float:
        self._report("testing")
        return fmean(top_choice(self._scorer, one) in one.best for one in self._held_out)

    def _round(self, number: int) -> list[Example]:
        if self._split is None:
            return self._source.round(
                number, self._settings.examples, lambda one: top_choice(self._scorer, one)
            )
        return Random(f"round {number} {self._settings.seed}").sample(
            self._split.train, len(self._split.train)
        )

    def _update(self, batch: Sequence[Example], progress: float) -> None:
        """`progress` is the share of the whole job that is done."""
        record = self._record
        rng = Random(f"update {len(record.rounds)} {record.trained} {self._settings.seed}")
        self._optimizer.param_groups[0]["lr"] = self._settings.learning_rate * min(
            progress / WARM_UP, 1 - progress
        )
        self._optimizer.zero_grad()
        for example in batch:
            try:
                loss = menu_loss(self._scorer, example, rng)
            except ValueError as error:
                raise BadInput(
                    f"The example with the reply {example.reply[:80]!r} is too long: {error}."
                ) from None
            (loss / len(batch)).backward()
            record.loss_sum += loss.item()
        if not torch.nn.utils.clip_grad_norm_(self._weights.values(), MAX_GRAD_NORM).isfinite():
            raise BadInput("The tuning has diverged. Give a lower --learning-rate, and another --out.")
        self._optimizer.step()
        record.trained += len(batch)

    def report_progress(self) -> None:
        """Call it after a step's checkpoint, so that a round which was reported is never lost."""
        self._report("training" if self._examples else self._preparing)

    def _report(self, activity: str) -> None:
        self._on_progress(self._record, activity, len(self._examples) if self._examples else None)

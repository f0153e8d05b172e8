"""`tallgrass world-model train`: trains the outcome head and the denoiser side by side."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from ..bridge.io.errors import BadInput
from ..bridge.io.training_loop import TrainingJob, run_training
from .data.batches import BatchSampler
from .data.dataset import ClipDataset
from .evaluation.rollouts import roll_out, with_room_for
from .evaluation.strips import strip, write_strips
from .models.model import WorldModel, best_device
from .models.presets import Preset
from .models.weights import CHECKPOINT_FORMAT, ModelCard, read_tensors, save_model, write_tensors
from .muon import Muon

MODEL_FILE, SAMPLES_FILE = "model.safetensors", "samples.png"
WARM_UP, COOL_DOWN = 0.01, 0.6  # shares of the steps over which the learning rate rises, and falls to zero
WEIGHT_DECAY, MAX_GRAD_NORM = 0.05, 1.0
SAMPLES, SAMPLE_LENGTH = 4, 8  # the rollouts in samples.png, and their presses


def train(
    dataset: ClipDataset,
    preset: Preset,
    seed: int,
    out: Path,
    stop: threading.Event,
    on_progress: Callable[[int, int], None],
) -> ModelCard:
    """Trains a model in `out`, going on from any checkpoint there. Setting `stop` saves and ends early."""
    trainer = WorldModelTrainer(dataset, preset, seed)
    return run_training(trainer, out, lambda: on_progress(trainer.card.steps_done, preset.steps), stop.is_set)


class WorldModelTrainer(TrainingJob[ModelCard]):
    """Trains a `WorldModel`. A step is one gradient update, whose batch depends on the seed and its number.

    The denoiser's weight matrices and kernels use Muon, and everything else AdamW.
    """

    save_seconds = 120.0

    def __init__(self, dataset: ClipDataset, preset: Preset, seed: int) -> None:
        transitions = len(dataset.transitions(held_out=False))
        self.card = ModelCard(preset=preset, seed=seed, data=dataset.plan, transitions=transitions)
        torch.manual_seed(seed)
        self.model = WorldModel(preset.shape).to(best_device())
        self._dataset, self._sampler = dataset, BatchSampler(dataset, self.model)
        layers = [
            part.weight for part in self.model.denoiser.modules() if isinstance(part, nn.Conv2d | nn.Linear)
        ]
        rest = [weight for weight in self.model.parameters() if all(weight is not layer for layer in layers)]
        self._optimizers = (
            Muon(layers, preset.learning_rate, WEIGHT_DECAY),
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True),
        )

    def restore(self, checkpoint: Path) -> None:
        card, tensors = read_tensors(checkpoint, CHECKPOINT_FORMAT)
        if card.model_copy(update={"steps_done": 0, "processor_seconds": 0}) != self.card:
            raise BadInput(
                f"{checkpoint.parent} was trained on other data or options. Give the same, or another --out."
            )
        self.card = card
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups[group][name] = tensor
        self.model.load_state_dict(groups.pop("model"))
        states = {self.model.get_parameter(name): state for name, state in groups.items()}
        for optimizer in self._optimizers:
            for weight in states.keys() & set(optimizer.param_groups[0]["params"]):
                # The fused optimizer assumes that moments have the memory layout of their weights.
                optimizer.state[weight] = {
                    key: torch.empty_like(weight).copy_(tensor) if tensor.ndim else tensor.to(weight.device)
                    for key, tensor in states[weight].items()
                }

    def start(self, checkpoint: Path, resources: ExitStack) -> None:
        self._write_weights(checkpoint)  # first, so that the folder is known again after a kill
        log = SummaryWriter(checkpoint.with_name("tensorboard"), purge_step=self.card.steps_done + 1)
        self._log, self._counted_to = resources.enter_context(log), time.process_time()

    @property
    def done(self) -> bool:
        return self.card.steps_done >= self.card.preset.steps

    def step(self) -> None:
        preset, number, device = self.card.preset, self.card.steps_done, self.model.device.type
        rng, progress = np.random.default_rng([self.card.seed, number]), (number + 0.5) / preset.steps
        rate = preset.learning_rate * min(1, progress / WARM_UP, (1 - progress) / COOL_DOWN)
        self.model.zero_grad()
        # bfloat16 has float32's range, so the loss needs no scaling.
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            losses = {
                "denoiser": self._sampler.denoiser_loss(preset.batch, rng),
                "head": self._sampler.head_loss(preset.head_batch, rng),
            }
        for name, loss in losses.items():
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.get_submodule(name).parameters(), MAX_GRAD_NORM)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        self.card.steps_done += 1
        for name, loss in losses.items():
            self._log.add_scalar(f"loss/{name}", loss.item(), self.card.steps_done)

    def save(self, checkpoint: Path) -> None:
        self._write_samples(checkpoint.with_name(SAMPLES_FILE))
        self.card.processor_seconds += time.process_time() - self._counted_to
        self._write_weights(checkpoint)
        self._counted_to = time.process_time()

    def finish(self, folder: Path) -> ModelCard:
        return self.card

    def _write_weights(self, checkpoint: Path) -> None:
        """Writes the checkpoint, and beside it the model so far."""
        tensors = {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()}
        names: dict[Tensor, str] = {weight: name for name, weight in self.model.named_parameters()}
        for optimizer in self._optimizers:
            for weight, state in optimizer.state.items():
                tensors |= {f"{names[weight]}/{key}": tensor for key, tensor in state.items()}
        write_tensors(checkpoint, CHECKPOINT_FORMAT, self.card, tensors)
        save_model(checkpoint.with_name(MODEL_FILE), self.model, self.card)

    def _write_samples(self, path: Path) -> None:
        """Draws rollouts from the training clips, with the same starts each time."""
        dataset, rng = self._dataset, np.random.default_rng(0)
        if len(starts := with_room_for(dataset, dataset.transitions(held_out=False), SAMPLE_LENGTH)):
            rollout = roll_out(self.model, dataset, rng.choice(starts, SAMPLES), SAMPLE_LENGTH, rng)
            write_strips(path, (strip(dataset, rollout, which) for which in range(SAMPLES)))

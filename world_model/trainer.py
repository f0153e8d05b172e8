"""Training the head and the denoiser side by side. A step depends on the seed and its number alone."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from ..bridge.io.errors import BadInput
from ..bridge.io.files import claimed
from .data.batches import BatchSampler
from .data.dataset import Dataset
from .evaluation.rollouts import roll_out, with_room_for
from .evaluation.strips import strip, write_strips
from .models.model import WorldModel, best_device
from .models.presets import Preset
from .models.weights import CHECKPOINT, ModelCard, read_tensors, save_model, write_tensors
from .muon import Muon

CHECKPOINT_FILE, MODEL_FILE, SAMPLES_FILE = "checkpoint.safetensors", "model.safetensors", "samples.png"
SAVE_SECONDS = 120
WARM_UP, COOL_DOWN = 0.01, 0.6  # shares of the steps over which the learning rate rises, and falls to zero
WEIGHT_DECAY, LONGEST_GRADIENT = 0.05, 1.0
SAMPLES, SAMPLE_LENGTH = 4, 8


class Trainer:
    def __init__(self, dataset: Dataset, card: ModelCard) -> None:
        torch.manual_seed(card.seed)
        self.card, self.model = card, WorldModel(card.preset.shape).to(best_device())
        self._dataset, self._lessons = dataset, BatchSampler(dataset, self.model)
        layers = [
            part.weight for part in self.model.denoiser.modules() if isinstance(part, nn.Conv2d | nn.Linear)
        ]
        rest = [weight for weight in self.model.parameters() if all(weight is not layer for layer in layers)]
        self._optimizers = (
            Muon(layers, card.preset.learning_rate, WEIGHT_DECAY),
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True),
        )

    def step(self) -> dict[str, float]:
        preset, done, device = self.card.preset, self.card.steps_done, self.model.device.type
        rng, through = np.random.default_rng([self.card.seed, done]), (done + 0.5) / preset.steps
        rate = preset.learning_rate * min(1, through / WARM_UP, (1 - through) / COOL_DOWN)
        self.model.zero_grad()
        # bfloat16 has float32's range, so the loss needs no scaling.
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            losses = {
                "denoiser": self._lessons.denoiser_loss(preset.batch, rng),
                "head": self._lessons.head_loss(preset.head_batch, rng),
            }
        for name, loss in losses.items():
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.get_submodule(name).parameters(), LONGEST_GRADIENT)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        self.card.steps_done += 1
        return {name: loss.item() for name, loss in losses.items()}

    def save(self, out: Path) -> None:
        tensors = {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()}
        names: dict[Tensor, str] = {weight: name for name, weight in self.model.named_parameters()}
        for optimizer in self._optimizers:
            for weight, state in optimizer.state.items():
                tensors |= {f"{names[weight]}/{key}": tensor for key, tensor in state.items()}
        write_tensors(out / CHECKPOINT_FILE, CHECKPOINT, self.card, tensors)
        save_model(out / MODEL_FILE, self.model, self.card)

    def restore(self, tensors: dict[str, Tensor]) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups[group][name] = tensor
        self.model.load_state_dict(groups.pop("model"))
        states = {self.model.get_parameter(name): state for name, state in groups.items()}
        for optimizer in self._optimizers:
            for weight in states.keys() & set(optimizer.param_groups[0]["params"]):
                # The fused optimizer takes it that moments lie in memory as their weights do.
                optimizer.state[weight] = {
                    key: torch.empty_like(weight).copy_(tensor) if tensor.ndim else tensor.to(weight.device)
                    for key, tensor in states[weight].items()
                }

    def show_samples(self, path: Path) -> None:
        """The same starts each time, from training's own clips."""
        dataset, rng = self._dataset, np.random.default_rng(0)
        if len(starts := with_room_for(dataset, dataset.transitions(held_out=False), SAMPLE_LENGTH)):
            rollout = roll_out(self.model, dataset, rng.choice(starts, SAMPLES), SAMPLE_LENGTH, rng)
            write_strips(path, (strip(dataset, rollout, which) for which in range(SAMPLES)))


def train(
    dataset: Dataset,
    preset: Preset,
    seed: int,
    out: Path,
    stop: threading.Event,
    on_progress: Callable[[int, int], None],
) -> ModelCard:
    """Goes on from the checkpoint in `out`, if there is one."""
    asked = ModelCard(
        preset=preset, seed=seed, data=dataset.plan, transitions=len(dataset.transitions(False))
    )
    trainer = Trainer(dataset, asked)
    with claimed(out, CHECKPOINT_FILE):
        if (out / CHECKPOINT_FILE).exists():
            trainer.card, tensors = read_tensors(out / CHECKPOINT_FILE, CHECKPOINT)
            if trainer.card.model_copy(update={"steps_done": 0, "processor_seconds": 0}) != asked:
                raise BadInput(
                    f"{out} was trained on other data or options. Give the same, or another --out."
                )
            trainer.restore(tensors)
        trainer.save(out)
        card = trainer.card
        with SummaryWriter(out / "tensorboard", purge_step=card.steps_done + 1) as charts:
            while card.steps_done < preset.steps and not stop.is_set():
                save_at, began = time.monotonic() + SAVE_SECONDS, time.process_time()
                while card.steps_done < preset.steps and not stop.is_set() and time.monotonic() < save_at:
                    for name, loss in trainer.step().items():
                        charts.add_scalar(f"loss/{name}", loss, card.steps_done)
                    on_progress(card.steps_done, preset.steps)
                trainer.show_samples(out / SAMPLES_FILE)
                card.processor_seconds += time.process_time() - began
                trainer.save(out)
    return card

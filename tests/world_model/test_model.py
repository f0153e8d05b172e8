import json
import threading

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.io.training_loop import CHECKPOINT, run_training
from tallgrass.envs.frames import HEIGHT, WIDTH
from tallgrass.world_model.data.batches import BatchSampler
from tallgrass.world_model.models.denoiser import Denoiser
from tallgrass.world_model.models.model import WorldModel
from tallgrass.world_model.models.presets import PRESETS, NetworkShape, Preset
from tallgrass.world_model.models.weights import MODEL_FORMAT, SHIPPED_MODEL, load_model
from tallgrass.world_model.trainer import MODEL_FILE, SAMPLES_FILE, WorldModelTrainer, train

KIND = MODEL_FORMAT.kind
SHAPE = NetworkShape(fold=8, widths=(16, 16), blocks=1, second_kernel=1, condition=16, head=16)
TINY = Preset(shape=SHAPE, steps=40, batch=4, head_batch=16, learning_rate=0.02)


def test_training_lowers_both_losses_on_other_batches(tmp_path, clips):
    trainer = WorldModelTrainer(clips, TINY, seed=0)
    sampler = BatchSampler(clips, trainer.model)

    def losses():
        rng = np.random.default_rng(99)
        return np.array([sampler.denoiser_loss(16, rng).item(), sampler.head_loss(64, rng).item()])

    before = losses()
    run_training(trainer, tmp_path)
    assert (losses() < 0.6 * before).all()


def test_stopped_training_ends_with_the_weights_of_unbroken_training(tmp_path, clips):
    preset, stop = TINY.model_copy(update={"steps": 5}), threading.Event()
    train(clips, preset, 0, tmp_path / "whole", stop, lambda *_: None)
    assert (
        train(clips, preset, 0, tmp_path / "cut", stop, lambda done, _: done == 2 and stop.set()).steps_done
        == 2
    )
    assert (tmp_path / "cut" / SAMPLES_FILE).exists()
    with pytest.raises(BadInput, match="other data or options"):
        train(clips, preset, 1, tmp_path / "cut", stop, lambda *_: None)
    train(clips, preset, 0, tmp_path / "cut", threading.Event(), lambda *_: None)
    whole, cut = (load_file(tmp_path / name / CHECKPOINT) for name in ("whole", "cut"))
    assert all(torch.equal(whole[name], cut[name]) for name in whole)
    assert load_model(tmp_path / "cut" / MODEL_FILE)[1].steps_done == 5


def test_the_full_preset_has_its_size_and_gradients_and_the_losses_bear_mixed_precision(clips):
    model = WorldModel(PRESETS["full"].shape)
    assert model.size == pytest.approx(16.7e6, rel=0.01)
    sampler, rng = BatchSampler(clips, model), np.random.default_rng(0)
    (sampler.denoiser_loss(1, rng) + sampler.head_loss(1, rng)).backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())
    sampler = BatchSampler(clips, WorldModel(SHAPE))
    with torch.autocast(
        "cpu", torch.bfloat16
    ):  # as on a GPU, but bfloat16 is too slow here for the full size
        loss = sampler.denoiser_loss(1, rng) + sampler.head_loss(1, rng)
    loss.backward()
    assert loss.dtype == torch.float32 and loss.isfinite()


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_the_sampler_gives_each_step_noise_of_the_level_that_it_names(steps):
    clean, seen = torch.full((1, HEIGHT, WIDTH), 0.5), []

    class Perfect(Denoiser):
        def forward(self, noisy, sigma, conditioning, kind):
            seen.append(((noisy - clean).std() / sigma).item())
            return clean

    noise = torch.randn(clean.shape, generator=torch.Generator().manual_seed(0))
    assert torch.equal(Perfect(SHAPE).sample(noise, None, None, steps), clean)
    assert seen == pytest.approx([1] * steps, rel=0.05)


def test_the_shipped_model_is_the_small_preset_and_small():
    card = load_model()[1]
    assert card.preset == PRESETS["small"] and card.steps_done == card.preset.steps
    assert SHIPPED_MODEL.stat().st_size < 10e6


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: b"", "it is empty"),
        (lambda good: good[:-1], "truncated"),
        (lambda good: good[:-1] + bytes([good[-1] ^ 1]), "checksum"),
        (lambda good: save({"x": torch.zeros(1)}), "some other model"),
        (lambda good: save({"x": torch.zeros(1)}, {"kind": KIND, "format_version": "9"}), "version is 9"),
        (lambda good: good.replace(b"[96,144]", b"[96,160]", 1), "do not fit"),
        (lambda good: good.replace(b"[96,144]", b"[96,145]", 1), "its card is missing or damaged"),
        (
            lambda good: save({"x": torch.zeros(1).bfloat16()}, {"kind": KIND, "format_version": "1"}),
            "a type of number",
        ),
    ],
)
def test_a_spoilt_model_is_refused_with_the_cause(tmp_path, spoil, cause):
    (path := tmp_path / "my model é").write_bytes(spoil(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(BadInput, match=f"my model é.*{cause}"):
        load_model(path)


def test_the_command_trains_a_model(tmp_path, clips, world_model):
    result = json.loads(world_model("train", clips.folder, "--steps", 1, "--out", tmp_path, "--json"))
    assert result["steps_done"] == 1 and result["transitions"] == len(clips.transitions(False))
    assert result["model"] == str(tmp_path / MODEL_FILE)

"""Training folders, datasets and world models that release 1 stored open, and learning goes on."""

import json
from pathlib import Path

import minari
import numpy as np
import pytest
from safetensors.numpy import load_file


def test_stopped_training_ends_with_the_weights_of_unbroken_training(tallgrass):
    report = tallgrass("train curriculum.toml --workers 1 --out training --json")
    assert len(report["stages"][0]["rounds"]) == 4
    resumed, unbroken = load_file("training/policy.safetensors"), load_file("navigate.safetensors")
    assert resumed.keys() == unbroken.keys()
    # Another processor rounds differently.
    assert np.concatenate([abs(resumed[name] - unbroken[name]).ravel() for name in unbroken]).mean() < 1e-3


def test_imitation_goes_on_with_more_rounds(tallgrass):
    before = json.loads(Path("imitation/report.json").read_text())
    report = tallgrass("imitate dataset --policy navigate --rounds 2 --out imitation --json")
    assert report["transitions"] == before["transitions"]
    first, second = report["losses"]
    assert second < first == before["losses"][0]


def test_every_stored_battle_is_learned_from(tallgrass):
    report = tallgrass("imitate dataset --policy battle --rounds 1 --out clone --json")
    assert (report["transitions"], report["players"]) == ({"train": 14}, ["agent"])


@pytest.mark.parametrize(("policy", "options"), [("battle", {}), ("navigate", {"until": "starter"})])
def test_minari_loads_a_dataset_and_its_environment(policy, options, monkeypatch):
    """The metadata holds the environment's entry point, which must therefore stay importable."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path("dataset").absolute()))
    (run,) = json.loads(Path("dataset/dataset.json").read_text())["runs"]
    dataset = minari.load_dataset(f"{policy}-train-v0")
    lengths = [len(episode.actions) for episode in dataset]
    assert (len(lengths), sum(lengths)) == (run["episodes"][policy], run["transitions"][policy])
    with dataset.recover_environment(split="all", **options) as env:
        assert (env.observation_space, env.action_space) == (dataset.observation_space, dataset.action_space)


def test_clips_are_whole_and_train_a_world_model(tallgrass, expected):
    options = "--worlds 1 --held-out 1 --steps 20 --until starter"
    assert tallgrass(f"world-model collect {options} --out clips --json").items() >= expected["clips"].items()
    card = tallgrass("world-model train clips --steps 1 --out new --json")
    assert (card["steps_done"], card["transitions"]) == (1, sum(expected["clips"]["training"].values()))


def test_a_world_model_predicts(tallgrass):
    lines = tallgrass("world-model play --model world-model/model.safetensors --presses up,left").splitlines()
    assert [line.split()[:2] for line in lines] == [["up", "model:"], ["left", "model:"]]

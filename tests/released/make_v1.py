"""The script that made v1.tar.xz. It runs on commit 5a94d64 only, with that commit's tests/ on the path."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

from planner.mock_ollama import SPEC, MockOllama
from tallgrass.executor.training.curriculum import load_curriculum
from tallgrass.executor.training.trainer import train_policy
from tallgrass.experiments.api import load_study, run_study
from tallgrass.world_model import training
from tallgrass.world_model.dataset import Dataset
from tallgrass.world_model.presets import Preset, Shape

HOME = Path("/tmp/released")
MODEL = f"--planner {SPEC} --latency 40"
# Options, the server's first answers, the frame where the run stops, and where the unbroken one does.
RUNS = {
    "model": (MODEL, [], 3000, 5000),
    "retried": (
        MODEL,
        ["not JSON", "cut off", None, "empty", None, "not an option", "wrong shape"],
        3000,
        4000,
    ),
    "fell-back": (MODEL, ["500"] * 4 + [None, "not JSON", "empty", "not an option"], 3000, 4000),
    "battle-model": (f"{MODEL} --battle model", [], 9000, 11000),
    "from-state": ("--seed 3 --state start.state --latency 0", [], 1500, 3000),
}
CURRICULUM = """policy = "navigate"
stages = [{ name = "glance", method = "imitation", rounds = 4, episodes = 16, updates = 20, batch = 8 }]
exam = { episodes = 4, tasks = { layouts = ["maze"], crowd = 0 } }
"""
STUDY = """seeds = [%s]
base = { until = "starter", max_frames = 1500, latency = 0 }
vary = { planner = ["%s"] }
"""
TINY = Shape(fold=4, widths=(16, 16), blocks=1, second_kernel=1, condition=16, head=16)
DROPPED = (
    "cartridge.gb",
    ".lock",
    "tensorboard",
    "*.png",
    "figures",
    "report.html",
    "world-model/checkpoint.*",
)


def tallgrass(command):
    line = [sys.executable, "-c", "from tallgrass.cli.main import main; main()", *command.split(), "--json"]
    done = subprocess.run(line, stdout=subprocess.PIPE)
    assert done.returncode in (0, 1), command
    return json.loads(done.stdout)


@contextmanager
def serving(faults=()):
    server = MockOllama()
    server.choose, server.faults = lambda labels: labels[0], list(faults)
    os.environ["OLLAMA_HOST"] = f"127.0.0.1:{server.server_port}"
    yield
    assert not server.faults
    server.die()


def play_aside(options):
    """What a run that is not kept came to."""
    summary = tallgrass(f"play {options} --out aside")
    kept = {key: summary[key] for key in ("frames", "wram_sha256", "decisions", "attacks", "model_calls")}
    kept["inputs_sha256"] = hashlib.sha256(Path("aside/inputs.csv").read_bytes()).hexdigest()
    shutil.rmtree("aside")
    return kept


def make_runs():
    tallgrass("play --seed 3 --until starter --latency 0 --out runs/explorer")
    with zipfile.ZipFile("runs/explorer/checkpoint.zip") as checkpoint:
        Path("start.state").write_bytes(checkpoint.read("emulator.state"))
    unbroken = {"explorer": play_aside("--seed 3 --latency 0 --max-frames 4000")}
    for name, (options, faults, stop, end) in RUNS.items():
        with serving(faults):
            tallgrass(f"play {options} --max-frames {stop} --out runs/{name}")
        with serving(faults):
            unbroken[name] = play_aside(f"{options} --max-frames {end}")
    Path("start.state").unlink()
    return unbroken


def make_memory():
    options = "--knowledge none --latency 0 --max-frames 5000 --memory"
    play_aside(f"{options} memory.sqlite")
    second = play_aside(f"{options} {shutil.copy('memory.sqlite', 'copy.sqlite')}")
    Path("copy.sqlite").unlink()
    return second


def make_training():
    def interrupt(stages):
        if len(stages[0].rounds) == 2:
            raise KeyboardInterrupt

    Path("curriculum.toml").write_text(CURRICULUM)
    tallgrass("train curriculum.toml --workers 1 --out aside")
    Path("aside/policy.safetensors").rename("navigate.safetensors")
    shutil.rmtree("aside")
    with suppress(KeyboardInterrupt):
        train_policy(load_curriculum(Path("curriculum.toml")), Path("training"), interrupt, 1, {}, None)


def make_dataset():
    tallgrass("play --planner walkthrough --seed 2 --latency 0 --max-frames 5000 --out demonstration")
    tallgrass("dataset demonstration --test-share 0 --out dataset")
    tallgrass("imitate dataset --policy navigate --rounds 1 --out imitation")
    tallgrass("imitate dataset --policy battle --rounds 1 --out aside")
    Path("aside/policy.safetensors").rename("battle.safetensors")
    for folder in ("aside", "demonstration"):
        shutil.rmtree(folder)


def make_studies():
    Path("finished.toml").write_text(STUDY % ("0", f"flat:{SPEC}"))
    with serving():
        tallgrass("study finished.toml --workers 1 --out studies/finished")
    Path("unfinished.toml").write_text(STUDY % ("0, 1", "random"))
    stop = threading.Event()
    study = load_study(Path("unfinished.toml"))
    run_study(study, Path("studies/unfinished"), workers=1, stop=stop, on_run=lambda *_: stop.set())


def make_world_model():
    clips = tallgrass("world-model collect --worlds 1 --held-out 1 --steps 20 --until starter --out clips")
    preset, stop = Preset(shape=TINY, steps=2, batch=2, head_batch=2, learning_rate=3e-3), threading.Event()
    training.train(Dataset(Path("clips")), preset, 0, Path("world-model"), stop, lambda *_: stop.set())
    return clips


def anonymous(member):
    if any(Path(member.name).match(pattern) for pattern in DROPPED):
        return None
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
    return member


def pack(archive):
    with tarfile.open(archive, "w:xz") as packed:
        for path in sorted(Path().iterdir()):
            packed.add(path, filter=anonymous)


if __name__ == "__main__":
    archive = Path(sys.argv[1]).absolute()
    HOME.mkdir()
    os.chdir(HOME)
    expected = {"unbroken": make_runs(), "second_run_with_memory": make_memory()}
    make_training()
    make_dataset()
    make_studies()
    expected["clips"] = make_world_model()
    policies = "--executor navigate.safetensors --battle battle.safetensors"
    expected["run_with_policies"] = play_aside(f"{policies} --seed 2 --latency 0 --max-frames 5000")
    graphs = ("memory.sqlite", "runs/explorer")
    expected["knowledge"] = {path: tallgrass(f"knowledge {path}") for path in graphs}
    Path("expected.json").write_text(json.dumps(expected, indent=1))
    pack(archive)

import json
import shutil
from pathlib import Path

import minari
import numpy as np
import pytest
from tallgrass.executor.battle.architecture import FORM
from tallgrass.experiments.demonstrations import comparison, dataset
from tallgrass.experiments.demonstrations.dataset import build_dataset


@pytest.fixture(scope="module")
def built(runs, tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    return root, build_dataset([runs], root)


def test_minari_loads_them_and_no_run_is_in_two_splits(built, monkeypatch):
    root, report = built
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(root))
    assert set(minari.list_local_datasets()) == set(report.datasets) and len(report.datasets) == 4
    assert sorted(run.split for run in report.runs) == ["test", "train", "train"]
    for name in report.datasets:
        loaded, (policy, split, _) = minari.load_dataset(name), name.split("-")
        notes = list(loaded.storage.get_episode_metadata(range(len(loaded))))
        theirs = [run for run in report.runs if run.split == split]
        assert {one["run"] for one in notes} == {run.run for run in theirs}
        assert {one["player"] for one in notes} == {"agent"} and "walkthrough" in notes[0]["name"]
        assert loaded.total_steps == sum(run.transitions[policy] for run in theirs)
        for episode in loaded:
            assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
    with minari.load_dataset("battle-test-v0").recover_environment() as env:
        assert minari.load_dataset("battle-test-v0")[0].observations[0] in env.observation_space


def test_choices_come_from_the_presses_and_match_the_agent_s_log(built, runs, tmp_path):
    _, report = built
    assert report.choice_agreement == 1 and sum(run.logged_choices for run in report.runs) > 20
    shutil.copytree(runs / "0", tmp_path / "run")
    events = [json.loads(line) for line in (runs / "0/events.jsonl").read_text().splitlines()]
    battle = next(event for event in events if event["event"] == "battle")
    battle["actions"][0] = "something else"
    (tmp_path / "run/events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    (changed,) = build_dataset([tmp_path / "run"], tmp_path / "data").runs
    assert changed.transitions == report.runs[0].transitions
    assert changed.matching_choices == changed.logged_choices - 1


def test_a_stopped_build_goes_on_and_a_copy_of_a_run_is_skipped(built, runs, tmp_path, monkeypatch):
    view, viewed = dataset.decode_run, []

    def stop_once(folder, *rest):
        viewed.append(folder.path.name)
        if viewed == ["0", "1"]:
            raise KeyboardInterrupt
        return view(folder, *rest)

    monkeypatch.setattr(dataset, "decode_run", stop_once)
    copy = shutil.copytree(runs / "0", tmp_path / "copy")
    with pytest.raises(KeyboardInterrupt):
        build_dataset([runs, copy], tmp_path / "data")
    report = build_dataset([runs, copy], tmp_path / "data")
    assert viewed == ["0", "1", "1", "2"] and report.duplicates == [str(copy)]
    assert report.runs == built[1].runs


@pytest.mark.parametrize(
    ("policy", "option", "rounds"), [("battle", "--battle", 2), ("navigate", "--executor", 2)]
)
def test_a_clone_learns_and_plays(tallgrass, built, policy, option, rounds):
    line = ("imitate", built[0], "--policy", policy, "--rounds", rounds, "--out", "clone", "--json")
    status, result, _ = tallgrass(*line)
    assert status == 0 and json.loads(result)["agreement"]["test"] > 0.7
    line = ("play", "--planner", "walkthrough", "--until", "starter", option, "clone/policy.safetensors")
    assert tallgrass(*line, "--no-fallback")[0] == 0


def test_the_comparison_has_every_arm_goes_on_and_refuses_other_terms(tallgrass, built, monkeypatch):
    monkeypatch.setattr(comparison, "EXAM_WORLDS", range(1000, 1001))
    terms, seen = comparison.ComparisonConfig(datasets=[built[0]], seconds=0.2, battles=8), []
    trials = comparison.compare(terms, range(1), Path("out"), seen.append)
    assert [trial.arm for trial in trials] == ["rules", "untrained", "ppo", "cloning", "cql", "cloning+ppo"]
    assert all(trial.seconds >= 0.2 for trial in trials[2:])
    assert trials[0].exams["Meadow"].wins > 0.5 and len({str(trial.exams) for trial in trials}) > 2
    assert comparison.compare(terms, range(1), Path("out"), seen.append) == trials == seen
    assert len(list(comparison.tabulate(trials))) == 2 + len(trials)
    status, _, error = tallgrass("compare-learning", built[0], "--seconds", 1, "--out", "out")
    assert status == 2 and "other terms" in error


def test_more_rounds_go_on_exactly_and_train_goes_on_from_the_file(tallgrass, built):
    for out, rounds in (("parts", 1), ("parts", 2), ("whole", 2)):
        assert tallgrass("imitate", built[0], "--method", "cql", "--rounds", rounds, "--out", out)[0] == 0
    parts, whole = (FORM.load(Path(out, "policy.safetensors")) for out in ("parts", "whole"))
    assert all((parts[name] == whole[name]).all() for name in whole)
    Path("on.toml").write_text(
        'policy = "battle"\nexam = { episodes = 2 }\n[[stages]]\nname = "on"\nmethod = "ppo"\n'
        "rounds = 1\nenvs = 2\nsteps = 8\nlearning_rate = 1e-5\n"
    )
    assert (
        tallgrass("train", "on.toml", "--from", "whole/policy.safetensors", "--out", "on", "--workers", 1)[0]
        == 0
    )
    trained = FORM.load(Path("on/policy.safetensors"))
    assert 0 < max(abs(trained[name] - whole[name]).max() for name in whole) < 1e-3


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("dataset missing", "no run in missing"),
        ("dataset {runs} --test-share nan", "--test-share"),
        ("dataset {runs} --out {data}", "already holds a dataset"),
        ("dataset {runs} --out {runs}", "not empty"),
        ("dataset {runs}/0/inputs.csv", "record --import"),
        ("imitate {runs}", "no dataset"),
        ("imitate {data} --player person", "Its players are: agent"),
        ("imitate {data} --learning-rate 0", "--learning-rate"),
        ("imitate {data} --from {runs}/0/run.json", "not a usable battle policy"),
        ("record --resume {runs}/0", "not played in a window"),
        ("record --import missing.csv", "no log file"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tallgrass, built, runs, tmp_path, line, complaint):
    status, _, said = tallgrass(*line.format(runs=runs, data=built[0]).split())
    assert status == 2 and complaint in said and list(tmp_path.iterdir()) == []


def test_an_old_or_damaged_dataset_is_refused(tallgrass, built):
    data = shutil.copytree(built[0], Path("data")) / "battle-train-v0/data"
    (data / "main_data.hdf5").write_bytes(b"cut")
    assert "is damaged" in tallgrass("imitate", "data")[2]
    metadata = json.loads((data / "metadata.json").read_text())
    (data / "metadata.json").write_text(json.dumps(metadata | {"observation_version": 0}))
    assert "another observation version" in tallgrass("imitate", "data")[2]

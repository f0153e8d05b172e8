"""Studies that release 1 stored open, and their finished seeds are not played again."""

import csv
import json
import sys
import tarfile
from pathlib import Path

import pytest
from support.run_checks import contents_of
from tallgrass.experiments.api import BadInput, load_study, run_study
from tallgrass.experiments.study.materials import code_digest


def rows_of(study):
    with Path(study, "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_finished_study_is_reported_again_with_the_same_results():
    folder = Path("studies/finished")
    stored = rows_of(folder)
    (folder / "results.csv").unlink()
    result = run_study(load_study(Path("finished.toml")), folder, workers=1)
    assert (result.finished, result.played) == (2, 0)
    for row, old in zip(rows_of(folder), stored, strict=True):
        assert row.items() >= old.items()
    assert "flat:ollama:tiny:latest" in (folder / "report.html").read_text()


def test_an_unfinished_seed_is_set_aside_and_played_again():
    folder = Path("studies/unfinished")
    stored = contents_of(folder / "runs/00-base-seed0")
    result = run_study(load_study(Path("unfinished.toml")), folder, workers=1)
    assert (result.finished, result.played) == (4, 4)
    [kept] = folder.glob("set-aside/*/*")
    assert contents_of(kept) == stored
    assert [row["code_digest"] for row in rows_of(folder)] == [code_digest()] * 4
    [note] = result.notes
    assert "set-aside" in note
    settings = [json.loads(path.read_text())["settings"] for path in folder.glob("runs/*/run.json")]
    assert {one["battle"] for one in settings} == {"rules"}  # the default that it began with


@pytest.fixture
def own_planners(tmp_path, monkeypatch):
    """Unpacks the studies of a planner in a package and of one that imports a helper."""
    with tarfile.open(Path(__file__).with_name("v1-own-planners.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.syspath_prepend(tmp_path / "code")
    yield lambda name: run_study(load_study(Path(f"{name}.toml")), Path("studies", name), workers=1)
    for module in ("own_package", "own_package.idle", "own_planner", "own_helper"):
        sys.modules.pop(module, None)


def test_a_study_of_planners_with_several_files_is_reported_again_unless_a_class_changed(own_planners):
    result = own_planners("own-finished")
    assert (result.finished, result.played) == (2, 0)
    assert "own_planner:Idle" in Path("studies/own-finished/report.html").read_text()
    with Path("code/own_planner.py").open("a") as source:
        source.write("# changed")
    with pytest.raises(BadInput, match="has changed"):
        own_planners("own-finished")


def test_such_a_study_goes_on_and_from_then_on_covers_the_helper(own_planners):
    result = own_planners("own-unfinished")
    assert (result.finished, result.played) == (4, 2)
    assert own_planners("own-unfinished").played == 0
    Path("code/own_helper.py").write_text("# changed")
    with pytest.raises(BadInput, match="has changed"):
        own_planners("own-unfinished")


def test_a_stored_run_in_which_the_fallback_decided_unasked_is_pointed_out(tallgrass):
    command = "study finished.toml --out studies/finished --json"
    assert tallgrass(command)["notes"] == []
    [run] = Path("studies/finished/runs").glob("01-*")
    events = (run / "events.jsonl").read_text()
    (run / "events.jsonl").write_text(events.replace('"error": null', '"error": "503"', 1))
    [note] = tallgrass(command)["notes"]
    assert "unasked" in note and "flat:ollama:tiny:latest" in note
    assert "unasked" in Path("studies/finished/report.html").read_text()

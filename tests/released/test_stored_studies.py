"""Studies that release 1 stored open, and their finished runs are not played again."""

import csv
from pathlib import Path

import pytest
from tallgrass.experiments.api import BadInput, load_study, run_study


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


@pytest.mark.xfail(
    raises=BadInput, strict=True, reason="an unfinished study is refused once any code changes"
)
def test_an_unfinished_study_goes_on():
    folder = Path("studies/unfinished")
    summary = folder / "runs/00-base-seed0/summary.json"
    stored = summary.read_bytes()
    result = run_study(load_study(Path("unfinished.toml")), folder, workers=1)
    assert (result.finished, result.played) == (4, 3)
    assert summary.read_bytes() == stored and len(rows_of(folder)) == 4

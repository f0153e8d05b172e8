"""`tallgrass save`, and `--state RUN`."""

import pytest
from tallgrass.experiments.api import BadInput, Settings, play, replay, save_game
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.experiments.study.folder import files_of

QUICK = {"planner": "walkthrough", "executor": "astar", "battle": "rules"}


@pytest.fixture(scope="module")
def meadow_run(tmp_path_factory):
    run = tmp_path_factory.mktemp("meadow") / "run"
    play(Settings(**QUICK, seed=3, until="starter"), run)
    return run


def test_a_run_starts_from_another_and_takes_its_world(meadow_run, tmp_path):
    for name, state in (("end", meadow_run), ("milestone", f"{meadow_run}@starter")):
        summary = play(Settings(**QUICK, state=state, until="badge-1", max_frames=500), tmp_path / name)
        assert summary.milestones["starter"] < 300 and replay(tmp_path / name).reproduces
        assert (
            RunFolder(tmp_path / name).cartridge.read_bytes() == RunFolder(meadow_run).cartridge.read_bytes()
        )


@pytest.mark.parametrize(("end", "words"), [("@badge-2", "did not reach"), ("", "already won starter")])
def test_a_moment_that_cannot_be_started_from_is_refused(meadow_run, tmp_path, end, words):
    with pytest.raises(BadInput, match=words):
        play(Settings(state=f"{meadow_run}{end}", until="starter"), tmp_path / "run")


def test_no_file_is_replaced_or_left_behind(meadow_run, tmp_path):
    (tmp_path / "mine.sav").write_bytes(b"mine")
    with pytest.raises(BadInput, match="exists already"):
        save_game(meadow_run, tmp_path / "mine.sav")
    with pytest.raises(BadInput, match="Meadow has no battery save"):
        save_game(meadow_run, tmp_path / "new.sav")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"mine.sav": b"mine"}


@pytest.mark.cartridge
@pytest.mark.parametrize("image", ["red_image", "crystal_image"])
def test_a_save_is_continued_and_saved_over(request, tmp_path, image):
    (cartridge := tmp_path / "game.gbc").write_bytes(request.getfixturevalue(image))
    options = QUICK | {"cartridge": cartridge}
    play(Settings(**options, until="starter"), tmp_path / "first")
    before = files_of(tmp_path / "first")
    assert "Lab" in save_game(tmp_path / "first", tmp_path / "first.sav").area
    assert files_of(tmp_path / "first") == before and (tmp_path / "first.sav").stat().st_size == 0x8000

    summary = play(Settings(**options, state=tmp_path / "first.sav", max_frames=9000), tmp_path / "second")
    assert summary.milestones["starter"] < 2500
    assert "Lab" not in save_game(tmp_path / "second", tmp_path / "second.sav").area

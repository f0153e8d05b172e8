import sys

import pytest
from tallgrass.cli.main import main
from tallgrass.experiments.api import Settings, play


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """The agent's openings in three worlds, each with walks and battles."""
    folder = tmp_path_factory.mktemp("runs")
    for seed in range(3):
        play(Settings(planner="walkthrough", latency=0, seed=seed, max_frames=7000), folder / str(seed))
    return folder


@pytest.fixture
def tallgrass(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["tallgrass", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run

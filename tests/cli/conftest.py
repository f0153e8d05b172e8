import sys

import pytest
from tallgrass.cli.main import main

from ..planner.conftest import clock, serve  # noqa: F401


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `tallgrass` in an empty folder, and gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tallgrass", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run

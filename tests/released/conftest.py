"""The archive of what release 1 stored, and the means to use it as a user would."""

import json
import sys
import tarfile
from pathlib import Path

import pytest
from support.servers import OllamaServer
from tallgrass.cli.main import main


@pytest.fixture
def model_server(monkeypatch):
    """A server at OLLAMA_HOST whose model tiny:latest always chooses the first label of the schema."""
    server = OllamaServer()
    server.choose = lambda labels: labels[0]
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.server_port}")
    yield
    server.die()


@pytest.fixture(autouse=True)
def expected(tmp_path, monkeypatch):
    """Unpacks the archive into a new working folder, and gives the results that the release got."""
    with tarfile.open(Path(__file__).with_name("v1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


@pytest.fixture
def tallgrass(monkeypatch, capsys):
    """Runs a command, checks its exit status, and gives its stdout: parsed, under --json."""

    def run(command, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["tallgrass", *command.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        assert ending.value.code == status, err
        return json.loads(out) if "--json" in command else out

    return run

import csv
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.servers import OllamaServer
from tallgrass.experiments.study import running
from tallgrass.experiments.study.worker import play_job

from ...console.conftest import browser, page, serving  # noqa: F401

PLANNERS = """
import os, pathlib, time
from tallgrass.planner.scripted.explorer import Explorer

class Raises(Explorer):
    def decide(self, situation):
        raise ValueError("=1+1 <img src=x>")

class Dies(Explorer):
    def decide(self, situation):
        os._exit(7)

class Gated(Explorer):
    '''Notes its process, and on seed 1 waits until the gate is opened.'''
    def __init__(self, briefing):
        super().__init__(briefing)
        self.noted = False

    def decide(self, situation):
        gate = pathlib.Path(os.environ["GATE"])
        if not self.noted:
            self.noted = True
            with gate.with_name("started").open("a") as log:
                print(self.briefing.seed, os.getpid(), os.environ.get("NODE"), file=log)
        while self.briefing.seed == 1 and not gate.exists():
            time.sleep(0.02)
        return super().decide(situation)
"""


class Bench:
    """A folder with a user's study file and planners."""

    def __init__(self, path: Path):
        self.path, self.out, self.gate = path, path / "out", path / "gate"
        (path / "mine.py").write_text(PLANNERS)
        self.env = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, (str(path), os.environ.get("PYTHONPATH")))),
            "GATE": str(self.gate),
        }

    def study(self, text):
        (file := self.path / "study.toml").write_text(text)
        return file

    def rows(self):
        with (self.out / "results.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def started(self):
        log = self.path / "started"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def serve(monkeypatch):
    """Starts a stand-in for a model's server, and points its provider's variables at it."""
    with ExitStack() as servers:
        yield lambda kind=OllamaServer, **options: servers.enter_context(kind(**options)).point_at(
            monkeypatch
        )


@pytest.fixture
def no_workers(monkeypatch):
    """A study's runs play in this process, where patches hold and the SDKs are imported once."""

    def play_here(jobs, folder, workers, stop):
        for job in jobs:
            play_job(job.settings, folder.run(job.name), stop)
            yield job

    monkeypatch.setattr(running, "play_locally", play_here)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(running, "write_report", lambda *_: None)

"""The script that made v1-own-planners.tar.xz. Like make_v1.py, it runs on commit 5a94d64 only."""

import os
import sys
import threading
from pathlib import Path

from make_v1 import pack
from tallgrass.experiments.api import load_study, run_study

HOME = Path("/tmp/released-own-planners")
PLANNER = """from tallgrass.planner.journal_planner import JournalPlanner
%s

class Idle(JournalPlanner):
    def decide(self, situation):
        return None
"""
STUDY = """seeds = [%s]
base = { max_frames = 300, latency = 0, executor = "astar", planner = "own_package.idle:Idle" }
vary = { planner = ["own_planner:Idle"] }
"""
FILES = {
    "code/own_package/__init__.py": "",
    "code/own_package/idle.py": PLANNER % "",
    "code/own_planner.py": PLANNER % "import own_helper",
    "code/own_helper.py": "",
    "own-finished.toml": STUDY % "0",
    "own-unfinished.toml": STUDY % "0, 1",
}

if __name__ == "__main__":
    archive = Path(sys.argv[1]).absolute()
    (HOME / "code/own_package").mkdir(parents=True)
    os.chdir(HOME)
    for name, text in FILES.items():
        Path(name).write_text(text)
    sys.path.insert(0, str(HOME / "code"))
    run_study(load_study(Path("own-finished.toml")), Path("studies/own-finished"), workers=1)
    stop = threading.Event()
    run_study(
        load_study(Path("own-unfinished.toml")),
        Path("studies/own-unfinished"),
        workers=1,
        stop=stop,
        on_run=lambda _, finished, __: finished == 2 and stop.set(),
    )
    pack(archive)

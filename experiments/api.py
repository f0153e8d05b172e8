"""The public Python API. Other modules may change between releases."""

from ..bridge.io.errors import BadInput
from .evaluation.bench import Benchmark, bench
from .replay.audit import Audit, audit
from .replay.battery import Saved, save_game
from .replay.verify import Verdict, replay
from .replay.video import Video
from .run.launch import play, resume
from .run.playthrough import Progress
from .run.records import Summary
from .settings import Settings
from .study.design import Study, load_study
from .study.running import StudyResult, run_study

__all__ = [
    "Audit",
    "BadInput",
    "Benchmark",
    "Progress",
    "Saved",
    "Settings",
    "Study",
    "StudyResult",
    "Summary",
    "Verdict",
    "Video",
    "audit",
    "bench",
    "load_study",
    "play",
    "replay",
    "resume",
    "run_study",
    "save_game",
]

"""The public Python API. Other modules may change between releases."""

from ..bridge.errors import BadInput
from .audit import Audit, audit
from .bench import Benchmark, bench
from .playthrough import Progress
from .records import Summary
from .replay import Verdict, replay
from .runs import play, resume
from .settings import Settings
from .study.design import Study, load_study
from .study.running import StudyResult, run_study
from .video import Video

__all__ = [
    "Audit",
    "BadInput",
    "Benchmark",
    "Progress",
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
]

"""The public Python API. Other modules may change between releases."""

from ..bridge.errors import BadInput
from .audit import Audit, audit
from .bench import Benchmark, bench
from .playthrough import Progress
from .records import Summary
from .replay import Verdict, replay
from .runs import play, resume
from .settings import Settings
from .video import Video

__all__ = [
    "Audit",
    "BadInput",
    "Benchmark",
    "Progress",
    "Settings",
    "Summary",
    "Verdict",
    "Video",
    "audit",
    "bench",
    "play",
    "replay",
    "resume",
]

"""The public Python API. Other modules may change between releases."""

from ..bridge.errors import BadInput
from .bench import Benchmark, bench
from .playthrough import Progress
from .records import Summary
from .replay import Verdict, replay
from .runs import play, resume
from .settings import Settings
from .video import Video

__all__ = [
    "BadInput",
    "Benchmark",
    "Progress",
    "Settings",
    "Summary",
    "Verdict",
    "Video",
    "bench",
    "play",
    "replay",
    "resume",
]

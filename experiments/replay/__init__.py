"""Replaying a run's inputs.csv on a fresh emulator.

Start at `verify.py` (`tallgrass replay`), which checks that a run reproduces, and films it with `video.py`
and `captions.py`. `audit.py` (`tallgrass audit`) checks a run against the Nuzlocke rules. `seeker.py` jumps
to any frame, for the console.
"""

"""PyBoy, and the files that go in and out of it. Start at `machine.py`, the `Emulator`.

`input_log.py` and `checksums.py` are a run's inputs.csv and checksums.csv, both parsed by `csv_logs.py`.
`start_states.py`, `old_states.py` and `movies.py` read a user's saves and recordings. `clocks.py` paces the
emulator to real time. `window.py` lets a person play, and `run_window.py` shows a run.
"""

from .release import require_usable_pyboy

require_usable_pyboy()

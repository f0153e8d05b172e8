"""Recording play, and turning runs into datasets for imitation and offline RL.

`tallgrass record` makes a run folder (`recorder.py`) from a person's play (`interactive.py`) or from another
program's log (`importing.py`). `tallgrass dataset` starts at `dataset.py`: `decoding.py` recovers steps and
battle choices from the presses, `walks.py` and `battles.py` make episodes of them, `agreement.py` checks
them, and `storage.py` writes Minari datasets. `comparison.py` is `tallgrass compare-learning`.
"""

"""The commands that play, record, check or show a run, a file for each. Start at `play.py`."""

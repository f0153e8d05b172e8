"""Baselines with no hierarchy, which choose each button themselves. Start at `flat.py`."""

"""Upkeep: the rules by which scripted planners heal, shop, teach and train. There are three separate sets.

- `explorer.py` picks among the listed options, for the explorer.
- `walkthrough.py` prepares for the next step of the route, with `packing.py` for the bag.
- `nuzlocke.py` adds precautions to both under Nuzlocke rules.

`teaching.py` judges a move for the first two.
"""

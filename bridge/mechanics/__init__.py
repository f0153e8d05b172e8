"""Heuristics on battles and the party, shared by planners, battlers and the tree. Start at `matchups.py`.

`matchups.py` has mean damage and turns, `risk.py` the probability of fainting, and `odds.py` that of winning
a whole battle. `party_health.py` says when to rest, `remedies.py` which item to use, and `grinding.py` where
to train. `trainers.py` gives a trainer's team and tactics, and `battle_log.py` records how a battle went.
`hunts.py` says where and how to catch a species, and `movesets.py` which moves to keep.
"""

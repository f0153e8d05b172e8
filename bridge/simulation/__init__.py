"""The battle simulator, for any `Rulebook`. Start at `battle.py`, which orders each turn.

`moves.py` resolves one creature's move, with `effects.py` for what it does beside damage, and `field.py` has
what happens between moves. `foe.py` makes the foe's choices, by the scores of `habits.py`. A creature's state
is a `Fighter` (`fighter.py`), and its damage tables are cached with its `BattleStats` (`stats.py`).
`luck.py` has the random numbers. `rollout.py` plays a battle out by a fast rule, with `ranking.py`,
for the search battler and for `forecast.py`.
"""

"""The battle simulator, for any `Rulebook`. Start at `battle.py`, which orders each turn.

`moves.py` resolves one creature's move, with `effects.py` for what it does beside damage, and `field.py` has
what happens between moves. `foe.py` makes the foe's choices, by the scores of `habits.py`. A creature's state
is a `Fighter` (`fighter.py`), and its damage tables are cached with its `BattleStats` (`stats.py`).
`luck.py` has the random numbers. `rollout.py` plays a battle out by a fast rule, with `ranking.py`,
for the search battler and for `forecast.py`.

It takes only what a player can see or count, and draws what a game hides, such as the turns of sleep left.
It leaves out:
- moves that copy, disable or pass on moves, types or stages. The next snapshot shows their result;
- the side effects of moves that steal, clear the field or hit once for each member. Each is one plain hit;
- sexes, so infatuation works half of the time; disobedience; and levels gained in mid-battle;
- items that raise accuracy, and held items that restore PP or cure confusion;
- in the second generation, trainers who choose to switch, and wild creatures that run away.
"""

"""The types and protocols that all layers share. Start at `subgoals.py` and `outcomes.py`.

- The hand-off between the planner and the tree: those two, `orders.py`, `validation.py`, `mailbox.py`,
  and `layers.py`.
- A game as the layers see it: `game.py`, `snapshot.py`, `controls.py`, `geography.py`, `creatures.py`,
  `opponents.py`, `facts.py` and `story.py`.
- What a run logs: `events.py`, and `attribution.py`, which says from the log which layer failed.
  `ledger.py` has the Nuzlocke events and tally.
- `mechanics/` has shared battle heuristics, `nuzlocke/` the Nuzlocke rules, and `io/` files and errors.
"""

"""Choosing each action in a battle. Start with `battlers`: the `Battler` protocol and `make_battler`.

- `rule_battler`: the classical baseline. `careful_battler`: its form for Nuzlocke rules.
- `search_battler`, with `search` and its `utility`. `goal_battler` is its base and the learned policy's.
- The learned policy: `architecture` (the network and its file format), `network` (for SB3) and
  `policy_battler` (for playing, without torch).
- Its training: `task`, `imitation`, `dagger`, `evaluation` and curriculum.toml.

Whether a subgoal wants a wild creature fought or caught is decided in behavior_trees/reflexes/battle.py. The
`--battle` option is declared in planner/config.py, since its value `model` is the planner's business.
"""

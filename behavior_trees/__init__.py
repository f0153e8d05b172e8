"""The fast layer: reflexes, and a subtree for each kind of subgoal."""

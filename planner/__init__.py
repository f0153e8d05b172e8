"""The slow layer: it chooses the next subgoal."""

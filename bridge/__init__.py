"""The vocabulary that all layers share, and the mailbox between the planner and the tree."""

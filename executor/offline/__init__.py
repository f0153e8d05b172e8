"""Learning from a fixed dataset, with no environment."""

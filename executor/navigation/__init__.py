"""The learned walking policy: its network, its file, and its training."""

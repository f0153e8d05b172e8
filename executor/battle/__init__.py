"""The learned battle policy: its network, its file, and its training."""

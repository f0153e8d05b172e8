"""Recording and importing play, and turning runs into datasets to learn from."""

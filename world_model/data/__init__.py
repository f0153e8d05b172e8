"""The world model's data. Start with `dataset`, the clips on disk.

`kinds` has the actions and outcome labels, `stepping` gets labelled stills from the emulator, and `batches`
samples training batches.
"""

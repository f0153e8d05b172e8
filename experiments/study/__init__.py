"""Ablation studies: one file, many runs, one report."""

import warnings

# A worker imports PyBoy afresh, and SDL would announce itself each time.
warnings.filterwarnings("ignore", "Using SDL2 binaries")

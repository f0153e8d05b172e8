"""Ablation studies: one file, many runs, one report.

Start with `running`. `design` reads the file, and `jobs` turns it into runs. `local` or `cluster` has a
`worker` play each into the study's `folder`. `rows` reads them back, `attribution` charges their failures to
layers, and `analysis/` compares the arms.
"""

import warnings

# A worker imports PyBoy afresh, and SDL would announce itself each time.
warnings.filterwarnings("ignore", "Using SDL2 binaries")

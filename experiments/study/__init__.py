"""Ablation studies: one file, many runs, one report.

Start with `running`. `design` reads the file, and `jobs` turns it into runs. `local` or `cluster` has a
`worker` play each into the study's `folder`. `rows` reads them back, with `bridge/attribution.py` to charge
failures to layers, and `analysis/` compares the arms. `materials` hashes input files and code, `model_specs`
identifies models, `starts` finds start states, and `ready/` holds the shipped studies.
"""

import warnings

# A worker imports PyBoy afresh, and SDL would announce itself each time.
warnings.filterwarnings("ignore", "Using SDL2 binaries")

"""`tallgrass tune`: LoRA for the local planner. `trainer.py` runs it.

`examples.py` has the chat-format files that it reads, which `experiments/replay/decisions.py` writes of runs.
`rollouts.py` plays generated worlds for the teacher to label.
"""

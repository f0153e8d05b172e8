"""A diffusion model of the screen. Start with `models/model.py`, whose `predict` is one step of it.

A *still* is one frame of the screen at rest, small and grey. A *press* is one time step: a button, and all
that follows until the game waits again.

- `data/`: the dataset and its labels. `models/`: the networks and their file.
- `trainer`, `muon`: training, and its optimizer.
- `evaluation/`, `scores`: how long the model stays true, and the report's schema.
- `walks`: an RL task inside the model, and WorldModel-v0.

What also needs the agent, such as collecting data, is in experiments/world_model/.
"""

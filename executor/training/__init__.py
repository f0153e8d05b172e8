"""Training the walking and battle policies. Start with `trainer`, which runs a curriculum.

- `curriculum`: the TOML file's schema. `task`: what the trainers need to know of a kind of policy.
- `offline_trainer`, `demonstrations`: learning from a dataset.
- `algorithms/`: the learners. `samplers`: where episodes come from. `scores`: how an evaluation is scored.
- `sharded_env`, `shards`: a vector environment over processes. `vec_env`: any such for Stable-Baselines3.
- `policy_file`, `checkpoint`, `charts`: what a training folder holds.

Both trainers are jobs for the loop in bridge/io/training_loop.py. Playing imports only `policy_file`, which
needs no torch.
"""

"""Files and folders, for every layer. Nothing here imports torch.

- `errors`: `BadInput`, the error that the user can mend. Start here.
- `files`: atomic writes, and a lock on an output folder.
- `user_text`: reading a text file that a user wrote. `user_code`: loading a user's MODULE:CLASS.
- `tensor_file`: the reader and writer of versioned safetensors (policies, checkpoints, world models).
- `training_loop`: the resumable training loop, here because both executor/ and world_model/ run it.
"""

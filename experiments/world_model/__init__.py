"""The `tallgrass world-model` commands that need more than world_model/ may import. Start with a command:

- `collect`: `collecting`, which gets its clips from `filming` and `noisy_play`.
- `play`: `playing`. `evaluate`: `evaluating`.
- `transfer`: `transfer`, with `screen_ppo` (training), `walkers` (evaluation) and `emulator_dynamics`.

`environment` is the factory of WorldModel-v0.
"""

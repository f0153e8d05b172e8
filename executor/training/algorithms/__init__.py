"""The learning algorithms. Each is a `Learner` (see ../task.py), which trains a policy a round at a time.

- `cloning`: behaviour cloning, from a dataset or from a scripted teacher. Start here.
- `cql`: conservative Q-learning, from a dataset's rewards.
- `offline`: what the learners from a dataset share.
- `ppo`: PPO with action masks, in a simulator.
"""

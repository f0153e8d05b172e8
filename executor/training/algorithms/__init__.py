"""The learning algorithms. Each is a `Learner` (see ../task.py), which trains a policy a round at a time.

- `cloning`: behaviour cloning, from a dataset or from a scripted teacher. Start here.
- `cql`: conservative Q-learning, from a dataset's rewards.
- `offline`: `OfflineLearner`, the base class for offline RL. List a subclass in its `Method`, in
  `make_learner` (../offline_trainer.py) and in cli/learning/imitate.py.
- `ppo`: PPO with action masks, in a simulator.
"""

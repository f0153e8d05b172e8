"""Training any executor policy: curricula, rounds, checkpoints and the policy file."""

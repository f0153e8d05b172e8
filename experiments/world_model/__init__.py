"""The world model's jobs that span layers: collecting, playing, evaluating and the transfer test."""

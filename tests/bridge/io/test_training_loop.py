import pytest
from tallgrass.bridge.io.training_loop import TrainingJob, run_training


class Counting(TrainingJob):
    """Counts to three, and notes what the loop asks of it."""

    def __init__(self, save_seconds=0.0, crash_at=None):
        self.save_seconds, self.crash_at = save_seconds, crash_at
        self.count, self.calls = 0, []

    def restore(self, checkpoint):
        self.count = int(checkpoint.read_text())

    def start(self, checkpoint, resources):
        resources.callback(self.calls.append, "closed")

    @property
    def done(self):
        return self.count == 3

    def step(self):
        self.count += 1
        if self.count == self.crash_at:
            raise KeyboardInterrupt

    def save(self, checkpoint):
        checkpoint.write_text(str(self.count))
        self.calls.append(f"saved {self.count}")

    def finish(self, folder):
        return self.count


def test_an_interrupted_step_is_not_saved_and_is_done_again(tmp_path):
    first, second, seen = Counting(crash_at=2), Counting(), []
    with pytest.raises(KeyboardInterrupt):
        run_training(first, tmp_path)
    assert first.calls == ["saved 1", "closed"]
    assert run_training(second, tmp_path, lambda: seen.append(second.count)) == 3
    assert (seen, second.calls) == ([1, 2, 3], ["saved 2", "saved 3", "closed"])


def test_steps_between_timed_saves_are_saved_at_a_stop_and_at_the_end(tmp_path):
    first, second, third = (Counting(save_seconds=float("inf")) for _ in range(3))
    assert run_training(first, tmp_path, should_stop=lambda: first.count == 2) == 2
    assert run_training(second, tmp_path) == run_training(third, tmp_path) == 3
    assert (first.calls, second.calls) == (["saved 2", "closed"], ["saved 3", "closed"])
    assert third.calls == ["closed"]

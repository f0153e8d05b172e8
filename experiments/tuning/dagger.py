"""The examples of a round of DAgger: from the teacher's noisy play, and from the student's own."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from random import Random

from ...bridge.io.files import replace_file
from ...games.adapters import FIRST_REWORDED_WORLD
from .examples import Example, encode_examples, read_examples
from .rollouts import Player, roll_out, teacher_player

NOISE = 0.15  # the share of the teacher's moves that are random
POOL = 2  # decisions that the teacher plays for each that is kept
STUDENT_DECISIONS = 0.3  # that the student plays, for each example of a round; its mistakes are kept
KNOWLEDGE = ("none", "backbone", "none")  # of the worlds, in turn
LEARNER_EVERY = 4  # worlds, of which one needs a catch for a field move
HELD_OUT = "held-out"


class ExampleSource:
    """Plays worlds for one seed. Each is kept as a file in `folder`, so a stopped job plays none twice."""

    def __init__(self, folder: Path, seed: int, on_world: Callable[[], object]) -> None:
        self._folder, self._seed, self._on_world = folder, seed, on_world

    def held_out(self, size: int) -> list[Example]:
        """A plain sample, from worlds that no round has."""
        pool = self._play(HELD_OUT, 3 * size, None)
        return Random(f"{HELD_OUT} {self._seed}").sample(pool, size)

    def round(self, number: int, size: int, student: Player) -> list[Example]:
        """Shuffled. From the second round on, up to half are decisions that the student got wrong."""
        rng = Random(f"round {number} {self._seed}")
        played = self._play(f"{number}-student", round(STUDENT_DECISIONS * size), student) if number else []
        mistakes = _balanced([one for one in played if one.played not in one.best], size // 2, rng)
        wanted = size - len(mistakes)
        examples = mistakes + _balanced(self._play(f"{number}-teacher", POOL * wanted, None), wanted, rng)
        rng.shuffle(examples)
        return examples

    def _play(self, name: str, decisions: int, student: Player | None) -> list[Example]:
        examples = list[Example]()
        for index in count():
            if len(examples) >= decisions:
                break
            if not (path := self._folder / f"seed-{self._seed}-{name}-{index}.jsonl").exists():
                self._folder.mkdir(exist_ok=True)
                replace_file(path, encode_examples(self._roll_out(name, index, student)))
                self._on_world()
            examples += read_examples(path)
        return examples

    def _roll_out(self, name: str, index: int, student: Player | None) -> list[Example]:
        rng = Random(f"{name} {index} {self._seed}")
        world, knowledge = FIRST_REWORDED_WORLD + rng.getrandbits(48), KNOWLEDGE[index % len(KNOWLEDGE)]
        player = student or teacher_player(rng, NOISE)
        return roll_out(world, knowledge, player, needs_learner=index % LEARNER_EVERY == 1).examples


def _balanced(pool: Sequence[Example], size: int, rng: Random) -> list[Example]:
    """A sample in which rare kinds of decision are more common. A kind is a verb and the size of its cost."""

    def kind(example: Example) -> tuple[str, int]:
        return example.reply.split()[0], int(min(example.costs or (0,)) // 200)

    counts = Counter(map(kind, pool))
    # The lowest of exponential draws are a weighted sample without replacement.
    return sorted(pool, key=lambda one: rng.expovariate(1) * counts[kind(one)] ** 0.5)[:size]

"""Writing to a terminal. Text from users, games and models is never markup or control codes."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout


def printable(text: str) -> str:
    """The text, with a space in place of each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_rows(rows: Iterable[tuple[str, str]]) -> None:
    for name, value in rows:
        print(f"  {name:<12}{printable(value)}")


def print_json(result: object) -> None:
    print(json.dumps(result))


@contextmanager
def stdout_reserved() -> Iterator[None]:
    """Sends stdout to stderr meanwhile, since PyBoy logs to stdout and that is for results."""
    with redirect_stdout(sys.stderr):
        yield

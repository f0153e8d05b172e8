"""The error for input that the user can mend."""

from pydantic import ValidationError


class BadInput(Exception):
    """A file, option or server that cannot be used. The message names the cause and the remedy."""


def bad_option(error: ValidationError) -> BadInput:
    """The first mistake in a model whose fields are options of a command."""
    first = error.errors()[0]
    option = str(first["loc"][0]).replace("_", "-")
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return BadInput(f"--{option} cannot be {first['input']!r}: {reason}.")

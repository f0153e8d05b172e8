"""The error for input that the user can mend, and telling a full disk from other errors."""

import errno
import sqlite3

from pydantic import ValidationError

STORAGE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class BadInput(Exception):
    """A file, option or server that cannot be used. The message names the cause and the remedy."""


def bad_option(error: ValidationError) -> BadInput:
    """The first mistake in a model whose fields are options of a command."""
    first = error.errors()[0]
    option = str(first["loc"][0]).replace("_", "-")
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return BadInput(f"--{option} cannot be {first['input']!r}: {reason}.")


def storage_fault(error: BaseException | None) -> OSError | None:
    """The full or failing disk behind an error, if that is its cause. It is never the fault of a run."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in STORAGE_FAULTS:
            return error
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return OSError(errno.ENOSPC if "full" in str(error) else errno.EIO, str(error).capitalize())
        error = error.__context__
    return None

"""Reading a text file that a user wrote."""

from pathlib import Path

from .errors import BadInput


def read_user_text(path: Path, max_bytes: int) -> str:
    """Reads UTF-8, with or without a byte order mark. Any failure raises `BadInput` with the cause."""
    try:
        if path.stat().st_size > max_bytes:
            raise BadInput(f"{path} is over the limit of {max_bytes:,} bytes.")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None

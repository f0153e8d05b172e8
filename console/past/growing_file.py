"""The base of an index of a log that another process may be writing."""

from abc import ABC, abstractmethod
from pathlib import Path

MAX_LINE_BYTES = 16 << 20


class GrowingFile(ABC):
    """Takes in each whole line of a file once."""

    def __init__(self, path: Path) -> None:
        self._path, self._bytes_read, self._last_line = path, 0, b""
        self.rewrites = 0  # a resumed run drops what it had logged past its checkpoint
        self._forget()

    @abstractmethod
    def _forget(self) -> None:
        """Empties the index."""

    @abstractmethod
    def _add(self, line: bytes) -> None: ...

    def catch_up(self) -> None:
        """Indexes the lines that were added since the last call, or starts over if the file was rewritten."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            file.seek(self._bytes_read - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                self.rewrites, self._bytes_read, self._last_line = self.rewrites + 1, 0, b""
                self._forget()
                file.seek(0)
            while (line := file.readline(MAX_LINE_BYTES)).endswith(b"\n") or len(line) == MAX_LINE_BYTES:
                self._add(line)
                self._bytes_read, self._last_line = self._bytes_read + len(line), line

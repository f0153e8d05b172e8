"""events.jsonl: one typed event a line, stamped with its frame."""

import json
from typing import BinaryIO

import structlog

from ...bridge.events import Event
from ...bridge.io.home import without_home

_WITH_PATHS = ("model", "error", "traceback")


class EventLog:
    """Appends events to an open events.jsonl."""

    def __init__(self, file: BinaryIO) -> None:
        # A logger of its own: structlog's global configuration belongs to whoever imports us.
        self._logger = structlog.BoundLogger(
            structlog.BytesLogger(file), [structlog.processors.JSONRenderer(_render)], {}
        )

    def write(self, event: Event, frame: int) -> None:
        fields = event.model_dump(mode="json")
        fields |= {key: without_home(fields[key]) for key in _WITH_PATHS if key in fields}
        self._logger.info(fields.pop("event"), **{"frame": frame, **fields})


def _render(fields: dict[str, object], **_: object) -> bytes:
    return json.dumps({"event": fields["event"], **fields}).encode()

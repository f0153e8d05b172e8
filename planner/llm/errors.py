"""The ways in which a model can give no answer."""


class ModelError(Exception):
    """A model gave no usable reply. Unless a fallback was asked for, it stops the run."""


class ServerError(ModelError):
    """No completion came back. A `transient` one is worth another try, after any `retry_after` seconds."""

    def __init__(
        self,
        message: str,
        transient: bool = False,
        retry_after: float | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(message)
        self.transient, self.retry_after = transient, retry_after
        self.status = status  # HTTP's, if the server answered


class ToolsUnsupported(ServerError):
    """The model or its server cannot make tool calls."""


class BadReply(ModelError):
    """Completions came back, and held no valid choice or plan."""


class CapReached(Exception):
    """`--max-calls` or `--max-tokens` forbids another call. The run ends as `budget`."""

"""The error for input that the user can mend."""


class BadInput(Exception):
    """A file, option or server that cannot be used. The message names the cause and the remedy."""

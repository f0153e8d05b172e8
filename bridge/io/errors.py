"""The one error that is the user's to mend."""


class BadInput(Exception):
    """A file, option or server that cannot be used. The message names the cause and the remedy."""

"""The error that users can act on."""


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message is one line and names the cause."""

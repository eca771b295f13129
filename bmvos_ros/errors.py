"""The error that users can act on."""


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message is one line and names the cause."""


def one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__

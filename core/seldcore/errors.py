"""The errors that seldcore raises on purpose."""


class InputError(ValueError):
    """Bad input. The message is one sentence: the file or value, the cause and the way out.

    Examples
    --------
    >>> import seldcore
    >>> try:
    ...     seldcore.locate("no such file.wav")
    ... except seldcore.InputError as error:
    ...     print(error)
    no such file.wav does not exist; check the path.
    """


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""

"""An exception for each kind of the library's errors."""


class Error(Exception):
    """A cause and, where known, a place."""

    frame: int | None = None
    """The frame of the stream in which it happened, counted from 0."""
    byte: int | None = None
    """The offset of the bad data in the stream or packet."""


class InvalidArgumentError(Error, ValueError):
    """The caller's fault: an array, size or option that does not fit."""


class MalformedError(Error, ValueError):
    """The data's fault: it breaks the rules of its format."""


class LimitError(Error):
    """The request is valid, but past a stated limit."""


class UnsupportedError(Error):
    """This machine lacks the backend that was asked for."""


class IoError(Error, OSError):
    """Reading failed."""

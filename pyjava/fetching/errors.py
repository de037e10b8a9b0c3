"""Kept apart so that a caller can catch this without importing what fetches."""


class FetchError(Exception):
    """A jar or a JDK cannot be had. The message is one line that names it and the cause."""

"""A log or a question that cannot be had as it was asked for."""


class DiagnosticsError(Exception):
    """The message is one line, for whoever asked."""

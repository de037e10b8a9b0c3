"""The one error of this package."""


class JavaHomeError(Exception):
    """A Java home is missing, unsupported or damaged. The message is one line, fit to show to a user."""

"""Failures that a user can act on. Commands print them as one line, with no traceback."""


class CccError(Exception):
    """The message names the cause and, where there is one, the way out."""

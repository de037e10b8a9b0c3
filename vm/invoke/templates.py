"""Small functions written out for one number of arguments.

`f(*arguments)` would be slower, and would put a C frame between two Java frames.
"""

from __future__ import annotations


def argument_list(count: int) -> str:
    """`a0, a1, `: it ends in a comma, so that more can follow."""
    return "".join([f"a{number}, " for number in range(count)])

"""Where did the time go?"""

from pyjava.diagnostics.explain.profile.listener import Profile

__all__ = ["Profile"]

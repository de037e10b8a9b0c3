"""Why is it stuck?"""

from pyjava.diagnostics.explain.threads.listener import StuckThreads

__all__ = ["StuckThreads"]

"""How full is each run-time area, and how is an instance laid out?"""

from pyjava.diagnostics.explain.memory.areas import Areas

__all__ = ["Areas"]

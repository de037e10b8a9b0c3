"""What happened to this class, from the first request for it to its unloading?"""

from pyjava.diagnostics.explain.life.listener import Life

__all__ = ["Life"]

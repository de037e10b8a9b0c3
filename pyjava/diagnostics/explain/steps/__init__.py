"""`--explain=steps`: each instruction of the named methods as it runs. docs/stepping.md describes the recording."""

from pyjava.diagnostics.explain.steps.listener import Steps

__all__ = ["Steps"]

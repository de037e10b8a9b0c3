"""`--explain=services`: what each look-up of a `ServiceLoader` searched, what it found, and what it nearly found."""

from pyjava.diagnostics.explain.services.listener import Services

__all__ = ["Services"]

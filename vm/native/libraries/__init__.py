"""Shared libraries: opening them, and giving each VM its own."""

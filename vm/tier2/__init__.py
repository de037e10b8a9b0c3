"""Tier 2: hot methods become machine code. docs/compilers.md explains it."""

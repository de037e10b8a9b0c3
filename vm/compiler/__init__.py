"""Bytecode to a typed form, and from there to Python or machine code."""

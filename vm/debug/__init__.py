"""Stopping a method before each instruction, and the debugger that is built on that."""

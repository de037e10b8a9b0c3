"""Tier 2 in one VM: finding hot methods, compiling them with what the VM has linked so far, and installing the code."""

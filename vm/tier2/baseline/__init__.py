"""Baseline code: machine code that depends on its class file alone, and so is made elsewhere and kept."""

"""Tier 1: each method becomes a Python function."""

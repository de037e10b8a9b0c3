"""Verification of class files (JVMS 4.10)."""

"""Threads, monitors, parking and stack walking."""

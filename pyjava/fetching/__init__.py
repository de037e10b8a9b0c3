"""Jars and JDKs that the user names, fetched once and kept."""

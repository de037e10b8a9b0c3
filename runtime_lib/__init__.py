"""Natives and intrinsics: one module per Java class, in folders that mirror Java packages."""

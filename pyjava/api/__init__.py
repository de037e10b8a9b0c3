"""The Python API. `pyjava` exports all of it that is public."""

"""The class-file format (JVMS chapter 4)."""

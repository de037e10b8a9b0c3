"""Loading, linking and initialising (JVMS chapter 5), a file per step."""

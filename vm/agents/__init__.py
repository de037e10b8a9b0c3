"""Java agents (java.lang.instrument): starting them, and showing them class files."""

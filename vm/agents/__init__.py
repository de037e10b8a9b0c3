"""Java agents (java.lang.instrument): starting them, showing them class files, and letting tools attach them."""

"""The natives of java.instrument."""

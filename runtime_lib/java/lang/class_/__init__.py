"""The natives of java.lang.Class."""

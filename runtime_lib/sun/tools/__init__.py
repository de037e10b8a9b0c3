"""The natives of the JDK's tools."""

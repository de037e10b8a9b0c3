"""The natives of jdk.attach."""

"""The `java` command: options, manifest, and the steps of JavaMain."""

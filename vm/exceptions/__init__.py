"""The exceptions that instructions throw, and their stack traces."""

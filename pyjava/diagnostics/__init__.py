"""The logs and the questions: listeners to a VM's events. They know nothing of a command line."""

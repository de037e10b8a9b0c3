"""The virtual machine. It knows nothing of the launcher, and is handed its natives."""

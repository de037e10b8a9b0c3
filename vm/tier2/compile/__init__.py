"""From the typed form to LLVM text."""

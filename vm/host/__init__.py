"""All that the VM assumes of CPython and of Linux. docs/host.md has the rules that the other packages follow."""

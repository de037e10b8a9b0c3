"""sun.nio.fs.UnixNativeDispatcher: the system calls behind java.nio.file."""

"""What the JDK's own tools talk to: the file that `jps` reads, the attach listener, its commands, and heap dumps."""

"""sun.nio.ch.Net: the system calls behind every Internet socket."""

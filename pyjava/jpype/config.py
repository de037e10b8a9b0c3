"""`jpype.config`: settings that a program may assign."""

onexit = True  # whether Python's exit is a `shutdownJVM`
destroy_jvm = True  # whether `shutdownJVM` waits for the threads that are not daemons
free_resources = True  # has no effect: an ended VM is always freed

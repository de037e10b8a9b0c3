"""The debugger's back end: the Java Debug Wire Protocol, over the stepper. docs/debugger.md is its manual.

`agent` waits for a debugger and answers its `commands` on a thread of its own. The program's threads report their
own events, through `watcher` and `listener`, and stop themselves in `suspension`.
"""

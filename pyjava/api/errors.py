"""The API's own exceptions. Java's are `JException`s."""

from __future__ import annotations


class VMError(Exception):
    """The base of the errors that are about a VM, and not about the Java code in it."""


class StartError(VMError):
    """A VM could not be created or started: a bad option, Java home, module or agent."""


class VMClosed(VMError):
    """A VM, or one of its objects, was used after the VM had ended."""


class VMExited(VMClosed):
    """The VM has ended as a Java program does, for instance by `System.exit(status)`."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"the Java VM has exited with status {self.status}"


class VMCrashed(VMClosed):
    """A fault in pyjava itself ended the VM. The fault is the `__cause__`."""


class WrongVM(VMError, TypeError):
    """An object or class of one VM was given to another."""


class TimeLimitExceeded(VMError, TimeoutError):
    """Java code was stopped by a time limit."""


class Signalled(BaseException):
    """Carries what a handler of SIGINT has raised, other than a KeyboardInterrupt, out through Java's frames."""


class Expiry(BaseException):
    """What strikes a thread whose time is up. It leaves the VM as `TimeLimitExceeded`."""

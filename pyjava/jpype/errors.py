"""The layer's own exceptions."""

from pyjava.api.errors import VMClosed, VMExited


class JVMNotRunning(VMClosed, RuntimeError):
    """Java was used before `startJVM` or after `shutdownJVM`."""

    def __init__(self, message: str = "Java Virtual Machine is not running") -> None:
        super().__init__(message)


class JVMExited(VMExited, SystemExit):
    """Java code has called `System.exit`. Unless it is caught, Python exits with the same status."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.code = status


class JVMNotFoundException(ValueError):
    """There is no Java home."""


class JVMNotSupportedException(ValueError):
    """The Java home is not one that pyjava runs."""


class JPypeDeprecationWarning(FutureWarning):
    """JPype's category, for programs that filter it."""

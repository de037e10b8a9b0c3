"""Ways in which a launch is refused before any Java code runs, each worded as `java` words it."""


class LaunchError(Exception):
    """Ends the launch with `status`. `java` sends some of its complaints to stdout, and scripts rely on that."""

    def __init__(
        self, *lines: str, stdout: str = "", with_usage: bool = False, closing: str = "", status: int = 1
    ) -> None:
        """`closing` follows the reason on stderr, and is no part of it."""
        super().__init__("\n".join(filter(None, (stdout.strip(), *lines))))
        self.stderr = "".join(f"{line}\n" for line in lines) + closing
        self.stdout = stdout and f"{stdout}\n"
        self.with_usage = with_usage
        self.status = status


def bad_vm_option(*lines: str, stdout: str = "") -> LaunchError:
    closing = (
        "Error: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit.\n"
    )
    return LaunchError(*lines, stdout=stdout, closing=closing)


def vm_cannot_start(reason: str) -> LaunchError:
    return LaunchError(stdout=f"Error occurred during initialization of VM\n{reason}")

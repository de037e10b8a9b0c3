"""What is to be run."""

from __future__ import annotations

# The launch modes, numbered as sun.launcher.LauncherHelper numbers them.
LM_CLASS, LM_JAR, LM_MODULE, LM_SOURCE = 1, 2, 3, 4


class Program:
    def __init__(self, mode: int, target: str, arguments: list[str]) -> None:
        self.mode = mode
        self.target = target  # the class, jar, module[/class] or source file
        self.arguments = arguments

    def describe_in(self, properties: dict[str, str]) -> None:
        properties["sun.java.command"] = " ".join([self.target, *self.arguments])

    def launcher_agent_class(self) -> str | None:
        """Looking for it also refuses a jar that cannot be run."""
        if self.mode != LM_JAR:
            return None
        from pyjava.launcher.manifest import read_main_attributes

        return read_main_attributes(self.target).get("launcher-agent-class")

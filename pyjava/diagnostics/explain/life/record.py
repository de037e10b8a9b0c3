"""What is known of one class in one loader. It is plain data, so it keeps nothing from being unloaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.differences import AT_INTRINSICS

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.life.steps import Step
    from pyjava.diagnostics.explain.output import Answer


class Record:
    def __init__(self, name: str, loader: str, source: str, steps: list[Step], differences: list[str]) -> None:
        self.name, self.loader, self.source = name, loader, source
        self.steps: list[Step] = []
        self.differences = differences
        self.state = "not defined"
        self.has_entered_initialiser = False
        self._failures: dict[tuple[str, str, str], Step] = {}
        self._messages: set[str] = set()
        for each in steps:
            self.add(each)

    def add(self, step: Step) -> None:
        """A failure that comes again is only counted."""
        if error := step.get("error"):
            first = self._failures.setdefault((step["step"], step["text"], error["message"]), step)
            if first is not step:
                first["times"] += 1
                return
            # The VM makes an error before it tells which step that ends, so it was taken for an instruction's.
            last = self.steps[-1] if self.steps else step
            if last["step"] == "instruction" != step["step"] and last["error"]["message"] == error["message"]:
                self.steps.pop()
            self._messages.add(error["message"])
        self.steps.append(step)

    def has_failed_with(self, message: str) -> bool:
        return message in self._messages

    def answer(self) -> Answer:
        steps = list(self.steps)
        return {
            "class": self.name,
            "defined_by": self.loader,
            "source": self.source,
            "state": self.state,
            "failed": any(each["outcome"] == "failed" for each in steps),
            "steps": steps,
            "differences": self.differences + [AT_INTRINSICS] * any("is_intrinsic" in each for each in steps),
        }

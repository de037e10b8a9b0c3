"""`-Xlog[:selections[:output[:decorators[:output options]]]]`: which of the VM's logs go where."""

import re

from pyjava.diagnostics.log_output import DECORATORS, TAG_SETS, LogOutput
from pyjava.launcher.errors import LaunchError, bad_vm_option

_LEVELS = ("trace", "debug", "info", "warning", "error", "off")  # each shows itself and those after it


def configure_log(outputs: dict[str, LogOutput], setting: str) -> None:
    """Apply what follows `-Xlog:` to `outputs`."""
    if setting == "disable":
        outputs.clear()
    if setting == "disable" or setting.startswith("async"):
        return
    selections, name, decorators, *_ = [*re.findall(r':((?:"[^"]*"|[^:])*)', f":{setting}"), "", ""]
    name = name.replace('"', "") or "stdout"
    if name not in ("stdout", "stderr"):
        name = "file=" + name.removeprefix("file=")
    output = outputs.setdefault(name, LogOutput(name))
    for selection in (selections or "all").lower().split(","):
        _select(output, selection, setting)
    if decorators:
        output.decorators = _parse_decorators(decorators, setting)


def _select(output: LogOutput, selection: str, setting: str) -> None:
    pattern, _, level = selection.partition("=")
    if (level := level or "info") not in _LEVELS:
        raise _invalid(setting, f"Invalid level '{level}' in log selection.")
    wanted = set(pattern.removesuffix("*").split("+"))
    for tag_set, written_at in TAG_SETS.items():
        tags = set(tag_set.split(","))
        if pattern == "all" or wanted == tags or (pattern.endswith("*") and wanted <= tags):
            is_shown = _LEVELS.index(level) <= _LEVELS.index(written_at)
            (output.tag_sets.add if is_shown else output.tag_sets.discard)(tag_set)


def _parse_decorators(text: str, setting: str) -> tuple[str, ...]:
    names = [] if text == "none" else text.lower().split(",")
    for name in names:
        if name not in DECORATORS and name not in DECORATORS.values():
            raise _invalid(setting, f"Invalid decorator '{name}'.")
    return tuple(name for name, abbreviation in DECORATORS.items() if name in names or abbreviation in names)


def _invalid(setting: str, reason: str) -> LaunchError:
    complaint = f"Invalid -Xlog option '-Xlog:{setting}', see error log for details."
    return bad_vm_option(complaint, stdout=f"[0.000s][error][logging] {reason}")

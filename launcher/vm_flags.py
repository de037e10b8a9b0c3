"""`-XX:` options. Those that HotSpot knows are accepted, so that a misspelt one is refused here too."""

import os
from functools import cache

from pyjava.launcher.errors import bad_vm_option
from pyjava.launcher.vm_settings import VmSettings, parse_size

_COUNTS = ("ActiveProcessorCount", "AutoBoxCacheMax", "MaxJavaStackTraceDepth")
_NEVER_NEGATIVE = ("InitialHeapSize", "MaxDirectMemorySize", "MaxMetaspaceSize", "ThreadStackSize")
_ADDING_UP = ("CompileCommand", "CompileOnly", "OnOutOfMemoryError")
_TAKE_A_COLON = ("FlightRecorderOptions:", "StartFlightRecording:")


def set_flag(settings: VmSettings, text: str) -> None:
    """Apply what follows `-XX:`."""
    sign = text[:1] if text.startswith(("+", "-")) else ""
    body = text.removeprefix(sign)
    if text == "StartFlightRecording":  # which needs no settings
        body += ":"
    name, equals, value = body.partition(":" if body.startswith(_TAKE_A_COLON) else "=")
    if name.endswith(":") and _hotspot_flags().get(name[:-1]) and not _is_count(name[:-1]):
        name = name[:-1]  # `:=` replaces a text that `=` would add to
        settings.options.flags.pop(name, None)
    takes_value = _hotspot_flags().get(name)
    if takes_value is None:
        complaint = f"Unrecognized VM option '{body}'"
    elif takes_value and sign:
        complaint = f"Unexpected +/- setting in VM option '{body}'"
    elif not takes_value and not sign:
        complaint = f"Missing +/- setting for VM option '{body}'"
    elif not takes_value and not equals:
        settings.options.flags[name] = sign == "+"
        return
    elif takes_value and equals and (checked := _checked_value(name, value)) is not None:
        _set_value(settings, name, checked)
        return
    else:
        complaint = f"Improperly specified VM option '{body}'"
    if not settings.ignores_unknown:
        raise bad_vm_option(complaint, *(_suggestion(name) if takes_value is None else ()))


def _is_count(name: str) -> bool:
    return name.endswith("Size") or name in _COUNTS


def _checked_value(name: str, value: str) -> str | None:
    """The value with any unit multiplied out, so that the VM reads it with `int` or `float`. None if it is bad."""
    if name.endswith("RAMPercentage"):
        try:
            return value if 0 <= float(value) <= 100 else None
        except ValueError:
            return None
    if name == "HeapDumpGzipLevel":
        return value if len(value) == 1 and value in "0123456789" else None
    if name.endswith(("MaxRAM", "RAMFraction")):
        return str(number) if (number := parse_size(value)) else None
    if _is_count(name):
        number = parse_size(value if name in _NEVER_NEGATIVE else value.removeprefix("-"))
        return None if number is None else str(-number if value.startswith("-") else number)
    return value


def _set_value(settings: VmSettings, name: str, value: str) -> None:
    if name in _ADDING_UP and name in settings.options.flags:
        value = f"{settings.options.flags[name]}\n{value}"
    settings.options.flags[name] = value
    if name == "MaxMetaspaceSize":
        settings.options.max_metaspace = int(value)
    elif name == "InitialHeapSize":
        settings.options.initial_heap = int(value) or None
    elif name == "ThreadStackSize":
        settings.given_stack_size = int(value) << 10


@cache
def _hotspot_flags() -> dict[str, bool]:
    """For each name, whether it takes a value rather than a sign."""
    with open(os.path.join(os.path.dirname(__file__), "hotspot_flags.txt"), encoding="ascii") as file:
        words = [word for line in file if not line.startswith("#") for word in line.split()]
    return {word.removesuffix("="): word.endswith("=") for word in words}


def _suggestion(name: str) -> list[str]:
    from difflib import get_close_matches

    flags = _hotspot_flags()
    similar = get_close_matches(name, flags, n=1, cutoff=0.8)
    return [f"Did you mean '{flag}=<value>'?" if flags[flag] else f"Did you mean '(+/-){flag}'?" for flag in similar]

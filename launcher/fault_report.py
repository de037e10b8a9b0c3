"""The report of a fault in pyjava itself. It shows the user's Java stack, and Python's only on request."""

import os
import sys
import traceback

from pyjava.vm.heap.objects import VmFault

FAULT_STATUS = os.EX_SOFTWARE
DETAILS_VARIABLE = "PYJAVA_TRACEBACK"
_MAX_FRAMES = 20


def report_fault(fault: BaseException) -> int:
    """Print the report, and return the exit status."""
    if isinstance(fault, VmFault):
        summary, stack = fault.summary, fault.java_stack
    else:
        summary, stack = f"{type(fault).__name__}: {fault}", []
    lines = [f"pyjava: internal error: {summary}", *(f"\tat {frame}" for frame in stack[:_MAX_FRAMES])]
    if len(stack) > _MAX_FRAMES:
        lines.append(f"\t... {len(stack) - _MAX_FRAMES} more")
    if os.environ.get(DETAILS_VARIABLE):
        lines.append("".join(traceback.format_exception(fault)).rstrip())
    else:
        lines.append(f"This is a fault in pyjava, not in your program. For the details, set {DETAILS_VARIABLE}=1.")
    print(*lines, sep="\n", file=sys.stderr)
    return FAULT_STATUS

"""Will this class path link? Answered from the files alone, as if one loader searched them in order."""

from pyjava.diagnostics.explain.class_path.classes import read_from_library
from pyjava.diagnostics.explain.class_path.reachable import check_reachable
from pyjava.diagnostics.explain.class_path.whole import check

__all__ = ["check", "check_reachable", "read_from_library"]

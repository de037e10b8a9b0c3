"""Format checking (JVMS 4.8), with HotSpot's errors: the first stage of verification."""

from pyjava.vm.classfile.checks.structure import parse_checked

__all__ = ["parse_checked"]

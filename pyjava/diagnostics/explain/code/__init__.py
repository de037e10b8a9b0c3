"""What is in this class? Its constant pool, members and bytecode, beside the Python that pyjava makes of them."""

from pyjava.diagnostics.explain.code.question import Disassembly, show_from_files

__all__ = ["Disassembly", "show_from_files"]

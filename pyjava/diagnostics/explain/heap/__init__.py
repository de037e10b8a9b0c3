"""What fills the heap, and what holds it?"""

from pyjava.diagnostics.explain.heap.listener import Heap

__all__ = ["Heap"]

"""The nodes that tier 1 adds to the typed form, so that several branches become one `if`."""

from pyjava.vm.ir.nodes import Node


class Not(Node):
    """A condition."""


class Either(Node):
    """Two conditions. The second is evaluated only if the first is false."""


class Both(Node):
    """Two conditions. The second is evaluated only if the first is true."""

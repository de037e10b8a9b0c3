"""Why did linking fail?

`observing` sees each throwable that is made, `failures` records those that are about linking, `handlers` finds who
catches them, and `suspects` judges which may have made the program fail. `evidence` then asks the class path.
"""

from pyjava.diagnostics.explain.linkage.listener import Linkage

__all__ = ["Linkage"]

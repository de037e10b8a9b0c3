"""What a Python finds as `jpype` if this folder is on its path: it puts the layer in its own place."""

import sys
from importlib import import_module

from pyjava.jpype import install

del sys.modules[__name__]
install()
sys.modules[__name__] = import_module("pyjava.jpype.interface")

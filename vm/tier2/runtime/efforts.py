"""How much effort goes into a module of machine code."""

QUICK, PLAIN, THOROUGH = range(3)

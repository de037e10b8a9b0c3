"""java.lang.StrictMath, whose results must be those of fdlibm, bit for bit. Only library 17 leaves them to natives.

The system's own functions round differently, so these modules follow fdlibm's ranges, coefficients and order of
operations. None of that may be simplified.
"""

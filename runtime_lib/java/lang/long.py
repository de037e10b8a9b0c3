from pyjava.runtime_lib.integers import integer_intrinsics

natives = integer_intrinsics("java/lang/Long", "J", 64)

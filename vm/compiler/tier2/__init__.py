"""The parts of tier 2 that know no VM: analysis, LLVM text, the run-time routines, and code generation."""

"""Native code: JNI, the foreign linker, and the libraries of both. docs/native-code.md describes the design."""

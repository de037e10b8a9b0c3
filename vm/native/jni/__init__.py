"""The functions of a JNIEnv, a module for each section of the JNI specification's chapter 4."""

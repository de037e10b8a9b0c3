"""Collections, unloading, and the limits of the heap and the metaspace."""

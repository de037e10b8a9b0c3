"""Objects, arrays, strings and references."""

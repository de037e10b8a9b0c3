"""Objects, arrays, strings, references and raw memory."""

"""What pyjava keeps on disk between runs, so that a class is parsed, verified and translated once."""

"""What is compiled, and when."""

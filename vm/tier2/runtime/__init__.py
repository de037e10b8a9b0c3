"""What machine code calls and reads while it runs, and how it is loaded, installed and withdrawn."""

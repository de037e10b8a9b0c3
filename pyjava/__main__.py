"""`python -m pyjava` is the `pyjava` command."""

from pyjava.launcher.main import main

if __name__ == "__main__":
    main()

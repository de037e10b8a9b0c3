"""`python -m pyjava.jpype script.py`: run a program that was written for JPype."""

from __future__ import annotations

import os
import runpy
import sys
from argparse import REMAINDER, ArgumentParser
from importlib.util import find_spec

from pyjava.fetching.errors import FetchError
from pyjava.jpype import SITE, install


def main() -> None:
    parser = ArgumentParser(prog="python -m pyjava.jpype", description="Run a JPype program on pyjava.")
    library = parser.add_mutually_exclusive_group()
    library.add_argument("--jdk", metavar="RELEASE", help="fetch this JDK, and use its class library")
    library.add_argument("--java-home", metavar="FOLDER", help="use the class library of this Java home")
    parser.add_argument("-m", dest="is_module", action="store_true", help="the program is a module")
    parser.add_argument("program", nargs=REMAINDER, help="a script or a module, and then its arguments")
    options = parser.parse_args()
    if not options.program:
        parser.error("name a script, or a module after -m")
    program = options.program[0]
    if not (find_spec(program.partition(".")[0]) if options.is_module else os.path.exists(program)):
        parser.error(f"there is no {'module' if options.is_module else 'file'} {program}")
    try:
        install(jdk=options.jdk, java_home=options.java_home)
    except FetchError as error:
        parser.exit(1, f"{error}\n")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [SITE, os.environ.get("PYTHONPATH")]))  # for its children
    sys.argv = options.program
    if options.is_module:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(program))
        runpy.run_path(os.path.abspath(program), run_name="__main__")


if __name__ == "__main__":
    main()

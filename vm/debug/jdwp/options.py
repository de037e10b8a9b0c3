"""What follows `-agentlib:jdwp=`. The complaints are worded as HotSpot's are."""

from __future__ import annotations

from dataclasses import dataclass

HELP = """\
Usage: pyjava -agentlib:jdwp=<option>=<value>,... <main class> [arguments...]

  transport=dt_socket        Required, and the only transport.
  server=y|n                 Listen for a debugger, or connect to one that listens. The default is n.
  address=[<host>:]<port>    The host is loopback unless given; * means every interface. Port 0 takes a free one.
  suspend=y|n                Run nothing until the debugger resumes the VM. The default is y.
  timeout=<milliseconds>     End the VM if no debugger is there by then. The default, 0, waits for ever.
  allow=<subnet>+...         The addresses or subnets from which a debugger may connect. The default is *.
  quiet=y|n                  Do not print the port. The default is n.
  includevirtualthreads=y|n  List virtual threads with the others. The default is n.

For example: pyjava -agentlib:jdwp=transport=dt_socket,server=y,address=5005 Main"""

_SWITCHES = {"server": "listens", "suspend": "suspends", "quiet": "is_quiet", "includevirtualthreads": "lists_virtual"}
_OBSOLETE = ("strict", "stdalloc")
_LEFT_OUT = ("launch", "onthrow", "onuncaught", "mutf8")


class BadOptions(Exception):
    """Its arguments are the lines to print."""


@dataclass
class AgentOptions:
    listens: bool = False
    address: str = ""
    suspends: bool = True
    timeout: float | None = None  # in seconds
    allowed: str = "*"
    is_quiet: bool = False
    lists_virtual: bool = False


def parse_options(text: str) -> AgentOptions:
    options, transport, quoted = AgentOptions(), None, f"-agentlib:jdwp={text}"
    for word in text.removesuffix(",").split(",") if text else ():
        name, _, value = word.partition("=")
        if name in _SWITCHES and value in ("y", "n"):
            setattr(options, _SWITCHES[name], value == "y")
        elif name == "transport" and value:
            transport = value
        elif name == "address" and value:
            options.address = value
        elif name == "allow" and value:
            options.allowed = value
        elif name == "timeout" and value.isdecimal():
            options.timeout = min(float(value), 2**31) / 1000 or None
        elif name in _LEFT_OUT and value != "n":
            raise BadOptions(f"ERROR: JDWP option {name} is not supported by pyjava: {quoted}")
        elif name not in (*_OBSOLETE, *_LEFT_OUT):
            raise BadOptions(f"ERROR: JDWP option syntax error: {quoted}")
    if not transport:
        raise BadOptions(f"ERROR: JDWP no transport specified: {quoted}")
    if transport != "dt_socket":
        raise BadOptions(f"ERROR: transport library not found: {transport}")
    if not options.listens and not options.address:
        raise BadOptions(
            "ERROR: JDWP Non-server transport dt_socket must have a connection address specified through the"
            " 'address=' option",
            f"ERROR: JDWP invalid option: {quoted}",
        )
    return options

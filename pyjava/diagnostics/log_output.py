"""One destination of `-Xlog`: what is written there, and how each line is decorated."""

from __future__ import annotations

CLASS_LOAD = "class,load"
CLASS_INIT = "class,init"
CLASS_UNLOAD = "class,unload"
CLASS_RESOLVE = "class,resolve"
VERIFICATION = "verification"
# The level at which each is written. Other tags are accepted, and stay silent.
TAG_SETS = {CLASS_LOAD: "info", CLASS_INIT: "info", CLASS_UNLOAD: "info", CLASS_RESOLVE: "debug", VERIFICATION: "info"}

# In the order in which a line shows them, each with its abbreviation.
DECORATORS = {
    "time": "t",
    "utctime": "utc",
    "uptime": "u",
    "timemillis": "tm",
    "uptimemillis": "um",
    "timenanos": "tn",
    "uptimenanos": "un",
    "hostname": "hn",
    "pid": "p",
    "tid": "ti",
    "level": "l",
    "tags": "tg",
}
DEFAULT_DECORATORS = ("uptime", "level", "tags")


class LogOutput:
    def __init__(self, name: str) -> None:
        self.name = name  # "stdout", "stderr" or "file=PATH"
        self.tag_sets: set[str] = set()
        self.decorators: tuple[str, ...] = DEFAULT_DECORATORS

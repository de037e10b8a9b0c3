"""The questions of `--explain`. Only what answers those that are asked is imported, so the timeline costs little."""

from __future__ import annotations

from typing import NamedTuple

STEP_LIMIT = 10_000  # of a recording, unless another is asked for


class Question(NamedTuple):
    name: str
    argument: str  # as the help shows it: absent, optional in brackets, or required
    summary: str
    listener: str = ""  # the module and class that watch a running program
    reader: str = ""  # the module and function that answer from files alone
    has_trace: bool = False


QUESTIONS = {
    each.name: each
    for each in [
        Question("linkage", "[:<classes>]", "Why did linking fail?", "linkage:Linkage"),
        Question("class-path", "[:<classes>]", "Will the class path link? Runs nothing.", reader="class_path:check"),
        Question("reachable", "[:<main>]", "Will all that main can reach link?", reader="class_path:check_reachable"),
        Question("services", "[:<services>]", "Why was a provider not found?", "services:Services"),
        Question("threads", "", "Why is it stuck? Answers at SIGQUIT.", "threads:StuckThreads"),
        Question("heap", "[:<classes>]", "What fills the heap, and what holds it?", "heap:Heap"),
        Question("memory", "[:<classes>]", "How full is each run-time area?", "memory:Areas"),
        Question("loaders", "[:<loaders>]", "Which loaders exist, and what keeps them?", "loaders:Loaders"),
        Question("startup", "", "What happened before main?", "startup:Timeline", has_trace=True),
        Question("profile", "[:<classes>]", "Where did the time go?", "profile:Profile", has_trace=True),
        Question("class", ":<classes>", "Why was it loaded, and why initialised?", "history:History"),
        Question("life", ":<classes>", "Each step from loading to unloading.", "life:Life"),
        Question("steps", ":<methods>", "Each instruction, with its stack and locals.", "steps:Steps"),
        Question("code", ":<classes>", "Its bytecode, beside the Python.", "code:Disassembly", "code:show_from_files"),
    ]
}

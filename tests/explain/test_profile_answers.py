"""`--explain=profile` names the method that takes the time, in each tier, and not the places where threads stop."""

import json
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median

import pytest
from support.fixtures import classes_of
from support.launch import HANG_SECONDS, PYJAVA, RELEASE, environment
from support.machine_code import NEVER_OPTIMISED, only

BUSY = ("-cp", str(classes_of("explain/Busy")), "Busy")
AS_JSON = ("--explain=profile", "--explain-format=json")
# A sample weighs as much as the time since the last. So one that follows a rest can outweigh all others of its stretch.
STRETCHES, SAMPLES = 5, 15


class Running:
    """A program under a profile, whose answers come by SIGQUIT."""

    def __init__(self, child, file):
        self.child, self.file = child, file

    def tell(self, line):
        self.child.stdin.write(f"{line}\n".encode())
        self.child.stdin.flush()

    def answers(self):
        return self.file.read_text().split("\n")[:-1]

    def answer_when(self, passes):
        deadline, known = time.monotonic() + HANG_SECONDS, len(self.answers())
        while len(lines := self.answers()) == known or not passes(json.loads(lines[-1])):
            assert self.child.poll() is None and time.monotonic() < deadline, lines[-1:]
            self.child.send_signal(signal.SIGQUIT)
            time.sleep(0.15)
        return json.loads(lines[-1])

    def own_seconds(self, has_begun):
        """By method and tier, and by the VM's work, the medians of the stretches from the first answer that passes."""
        ends = [self.answer_when(has_begun)]
        for _ in range(STRETCHES):
            ends.append(self.answer_when(lambda each: each["samples"] >= ends[-1]["samples"] + SAMPLES))
        stretches = [own_seconds(after) - own_seconds(before) for before, after in pairwise(ends)]
        return +Counter({key: median(each[key] for each in stretches) for key in own_seconds(ends[-1])})

    def doing(self, work, method=None):
        self.tell(work)
        return self.own_seconds(lambda answer: row_of(answer, method or work))

    def end(self, line):
        self.tell(line)
        return self.child.wait(HANG_SECONDS), json.loads(self.answers()[-1])


@contextmanager
def running(folder, command, *words, env=None):
    file, printed = folder / "answers", folder / "printed"
    with (
        printed.open("wb") as output,
        subprocess.Popen(
            [*command, f"--explain-file={file}", *words], stdin=subprocess.PIPE, stdout=output, env=environment(env)
        ) as child,
    ):
        try:
            while not printed.read_text() and child.poll() is None:
                time.sleep(0.02)
            yield Running(child, file)
        finally:
            child.kill()


def own_seconds(answer):
    assert answer["failure"] is None
    found = Counter(answer["vm_work"])
    del found["compiling"], found["other"]  # on threads of their own
    for row in answer["methods"]:
        found.update({(row["name"], tier): seconds for tier, seconds in row["tiers"].items()})
    return found


def row_of(answer, name):
    return next((row for row in answer["methods"] if row["name"] == name), None)


def has_run(name, tier):
    return lambda answer: tier in (row_of(answer, name) or {}).get("tiers", ())


def majority(seconds):
    return next((key for key, each in seconds.items() if 2 * each > seconds.total()), seconds)


def test_tier_1_natives_and_threads(tmp_path):
    with running(tmp_path, PYJAVA, "-Xint", *AS_JSON, *BUSY) as program:
        assert majority(program.doing("writing")) == ("hot", "tier1")
        assert majority(program.doing("arithmetic")) == ("straight", "tier1")
        assert majority(program.doing("deflating")) == ("deflateBytesBytes", "native")
        assert majority(program.doing("hashing")) in {("hashCode", "native"), ("vectorizedHashCode", "native")}
        assert majority(program.doing("brief")) == ("hot", "tier1")
        status, answer = program.end("exit")
    threads = {each["name"]: each["seconds"] for each in answer["threads"]}
    assert (status, answer["tiers"]["optimised"], answer["tiers"]["baseline"]) == (3, 0, 0)
    assert threads["brief" if RELEASE < 21 else "virtual threads"] > row_of(answer, "brief")["total_seconds"]
    assert all(threads.get(idle, 0) < threads["main"] / 20 for idle in ("sleeping", "parked", "blocked"))
    assert answer["seconds"] == pytest.approx(sum(threads.values()))
    assert answer["seconds"] == pytest.approx(sum([*answer["tiers"].values(), *answer["vm_work"].values()]))
    assert row_of(answer, "writing")["total_seconds"] > 2 * row_of(answer, "writing")["own_seconds"]
    sources = {each["source"]: each["own_seconds"] for each in answer["sources"]}
    assert row_of(answer, "deflateBytesBytes")["source"] == "java.base"
    assert sources[row_of(answer, "hot")["source"]] == pytest.approx(
        sum(row["own_seconds"] for row in answer["methods"] if row["class"] == "Busy")
    )


def test_optimised_code_that_is_entered_at_a_loop_and_inlines(counting, tmp_path):
    with running(tmp_path, counting.command, *AS_JSON, *BUSY, env=only("Busy")) as program:
        program.tell("writing less")
        assert majority(program.own_seconds(has_run("hot", "optimised"))) == ("hot", "optimised")
        program.tell("arithmetic")
        assert program.answer_when(has_run("straight", "optimised"))
        status, answer = program.end("throw")
    assert (status, answer["vm_work"]["compiling"] > 0) == (1, True)
    assert counting.exits("Busy.hot") and counting.exits("Busy.straight")


def test_baseline_code(counting, tmp_path):
    """With bytes of its own, the class gets code that no other test finds in the cache."""
    (tmp_path / "Busy.class").write_bytes(Path(BUSY[1], "Busy.class").read_bytes().replace(b"ready", b"Ready"))
    words, env = (*AS_JSON, "-cp", str(tmp_path), "Busy"), only("Busy") | NEVER_OPTIMISED
    with running(tmp_path, counting.command, "--precompile", *words, env=env) as program:
        program.tell("writing less")
        program.answer_when(lambda answer: row_of(answer, "hot"))
        program.end("exit")
    with running(tmp_path, counting.command, *words, env=env) as program:
        assert majority(program.doing("writing less", "hot")) == ("hot", "baseline")
        program.end("exit")
    assert counting.exits("baseline Busy.writing") and not counting.exits("Busy.")


def test_collecting_is_no_methods_own_time_and_names_choose_the_samples(tmp_path):
    with running(tmp_path, PYJAVA, "-Xint", "--explain=profile:java.lang.Runtime", *AS_JSON[1:], *BUSY) as program:
        program.tell("collecting")
        assert majority(program.own_seconds(lambda each: "collecting" in each["vm_work"])) == "collecting"
        _, answer = program.end("exit")
    assert {row["class"] for row in answer["methods"] if row["is_named"]} == {"java.lang.Runtime"}
    assert answer["unnamed_seconds"] > 0 and not row_of(answer, "initPhase2")


def stacks_in(trace):
    """Each event with the names from its thread down to it. It fails unless they nest."""
    threads = {each["tid"]: each["args"]["name"] for each in trace["traceEvents"] if each["name"] == "thread_name"}
    open_events = {number: [] for number in threads}
    for event in (each for each in trace["traceEvents"] if each["ph"] == "X"):
        around = open_events[event["tid"]]
        while around and around[-1]["ts"] + around[-1]["dur"] <= event["ts"]:
            around.pop()
        assert all(each["ts"] <= event["ts"] <= each["ts"] + each["dur"] - event["dur"] for each in around[-1:])
        around.append(event)
        yield [threads[event["tid"]], *(each["name"] for each in around)]


def test_a_trace_of_a_deep_recursion_is_one_small_flame_graph(tmp_path):
    with running(tmp_path, PYJAVA, "-Xint", "--explain=profile", "--explain-format=trace", *BUSY) as program:
        program.tell("deep")
        while "Busy.hot" not in program.file.read_text():
            program.child.send_signal(signal.SIGQUIT)
            time.sleep(0.15)
        program.end("exit")
    stacks = list(stacks_in(json.loads(program.file.read_text())))
    deepest = next(each for each in stacks if each[-1] == "Busy.hot(int)")  # a sample may also find it being linked
    assert deepest[:4] == ["main", "Busy.main(String[])", "Busy.down(int)", "Busy.across(int)"]
    assert "[frames left out]" in deepest and max(map(len, stacks)) < 400


def test_the_text_and_the_program_are_apart(pyjava):
    plain, profiled = pyjava(*BUSY, stdin=b"exit\n"), pyjava("--explain=profile", *BUSY, stdin=b"exit\n")
    assert (profiled.stdout, profiled.status) == (plain.stdout, plain.status) == ("ready\n", 3)
    assert profiled.stderr.startswith("Where ") and all(word in profiled.stderr for word in ("java.base", "samples"))


@pytest.mark.slow
@pytest.mark.parametrize(("options", "tier"), [(["-Xint"], "tier1"), ([], "optimised")])
def test_a_hot_method_of_a_real_library_is_named_with_its_jar(planted, tmp_path, options, tier):
    path = planted("Fingerprints", "commons-codec:commons-codec:1.17.1", "org.apache.commons:commons-lang3:3.17.0")

    def in_codec(answer):
        return sum(row["tiers"].get(tier, 0) for row in answer["methods"] if "codec" in row["source"])

    with running(tmp_path, PYJAVA, *options, *AS_JSON, "-cp", ":".join(path), "Fingerprints") as program:
        program.answer_when(lambda answer: in_codec(answer) > 0.7 * answer["seconds"] > 1)
        _, answer = program.end("")
    assert answer["methods"][0]["class"] == "org.apache.commons.codec.digest.MurmurHash3"
    assert answer["methods"][0]["source"].endswith("commons-codec-1.17.1.jar")
    assert answer["sources"][0]["source"] == answer["methods"][0]["source"]
    assert row_of(answer, "fingerprint")["total_seconds"] > 10 * row_of(answer, "fingerprint")["own_seconds"]
    assert all(
        each["total_seconds"] < answer["seconds"] / 10 for each in answer["sources"] if "lang3" in each["source"]
    )

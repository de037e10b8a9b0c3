"""`--explain=steps`, and `vm.explain.steps`."""

import gc
import io
import json
import random
import signal
import subprocess
import weakref
from pathlib import Path

import pytest
from support.fixtures import classes_of
from support.launch import PYJAVA, environment

import pyjava as api
from pyjava.diagnostics.explain.output import made_plain
from pyjava.diagnostics.explain.page import page_of
from pyjava.diagnostics.explain.steps.states import changed, changes_between, in_order, replay
from pyjava.diagnostics.explain.steps.text import draw
from pyjava.vm.events import MethodCompiled

PACES = classes_of("explain/Paces")


@pytest.fixture
def record(pyjava, tmp_path):
    """record(names, work, *options) gives the recording, and leaves the run's outcome in `record.outcome`."""

    def run(names, work, *options):
        asked = [f"--explain=steps:{names}", "--explain-format=json", "--explain-file=answer"]
        run.outcome = pyjava(*options, *asked, "-cp", PACES, "Paces", work)
        assert run.outcome.status != 70, run.outcome.stderr
        return json.loads((tmp_path / "answer").read_text())

    return run


@pytest.fixture(scope="module")
def vm():
    with api.VM(PACES, stdout=io.StringIO(), stderr=io.StringIO()) as opened:
        yield opened


@pytest.fixture
def within(vm):
    """within(names, work) records in the VM that the tests share, where any class may have been used already."""

    def run(names, work, **settings):
        with vm.explain.steps(names, **settings) as answer:
            vm.load_class("Paces").main([work])
        return answer

    return run


def text_of(answer):
    return "\n".join(part.text(None).plain for part in draw(made_plain(answer)))


def instruction_at(answer, step):
    return next(each["text"] for each in answer["methods"][step["method"]]["code"] if each["offset"] == step["offset"])


def frames_at(step, state):
    return state["threads"][str(step["thread"])]["frames"]


def running_frames(answer):
    pairs = zip(answer["steps"], replay(answer), strict=False)
    return [frames_at(step, state)[str(step["depth"])] for step, state in pairs]


def events_of(answer, *kinds):
    steps = [*answer["steps"], answer["end"]]
    told = [each for step in steps for each in [*step.get("events_before", ()), *step.get("events", ())]]
    return [each["text"] for each in told if each["kind"] in kinds]


def called(answer):
    return {each["title"].partition("(")[0] for each in answer["methods"] if "code" in each}


def test_the_text_of_a_call(pyjava):
    outcome = pyjava("--explain=steps:Paces.add", "-cp", PACES, "Paces", "add")
    assert (outcome.stdout, outcome.status) == ("5\n", 0)
    assert outcome.stderr[outcome.stderr.index("       call") :] == """\
       call  Paces.add(a = 2, b = 3)
     frames  Paces.main:148 > Paces.add:41

Paces.java:41  int sum = a + b;
     locals  int a = 2, int b = 3
          0  iload_0 (a)                        [int 2]
          1  iload_1 (b)                        [int 2, int 3]
          2  iadd                               [int 5]
          3  istore_2 (sum)                     []  int sum = 5

Paces.java:42  return sum;
     locals  int a = 2, int b = 3, int sum = 5
          4  iload_2 (sum)                      [int 5]
          5  ireturn
     return  Paces.add returns 5
     frames  Paces.main:148
     stdout  "5\\n"

The program ended with status 0, after 6 steps.

"""  # fmt: skip


def test_values_are_as_java_writes_them_and_a_loops_temporaries_go_with_it(within):
    answer = within("Paces.kinds", "kinds")
    frames = running_frames(answer)
    assert [each for _, each in in_order(frames[-1]["locals"])] == [
        ["yes", "boolean", "true"], ["newline", "char", r"'\n'"], ["odd", "long", "9007199254740993"],
        ["nan", "double", "NaN"], ["huge", "double", "1.0E20"], ["tenth", "float", "0.1"],
        ["text", "String", r'"[red]\u001b</script>\ud800"'], ["box", "Object", "7"],
        ["colour", "Object", "Paces$Colour.RED"], ["type", "Object", "String.class"], ["none", "Object", "null"],
    ]  # fmt: skip
    assert max(sum(name is None for name, _, _ in each["locals"].values()) for each in frames) == 3
    assert "[red]" in repr(answer) and "\x1b" not in repr(answer)
    assert "jumps to" in repr(answer) and "goes on" in repr(answer)


def test_without_a_table_locals_go_by_their_slots(pyjava, tmp_path):
    built = Path(PACES, "Paces.class").read_bytes()
    (tmp_path / "Paces.class").write_bytes(built.replace(b"LocalVariableTable", b"UnheardOfAttribute"))
    stderr = pyjava("--explain=steps:*", "Paces", "add").stderr
    assert "Paces.add(2, 3)" in stderr and "locals  slot 0 = int 2, slot 1 = int 3, slot 2 = int 5" in stderr
    assert stderr.count("javac -g") == stderr.count("No source was found") == 1


def test_loading_resolution_and_initialisation_are_told_at_their_instruction(record):
    answer = record("Paces.link,Node", "link")
    first = answer["steps"][0]
    assert instruction_at(answer, first) == "new Paces$Node"
    assert [each["kind"] for each in first["events"]] == ["load", "resolve", "link", "initialise"]
    assert events_of(answer, "call")[1] == "Paces$Node.<clinit>()"
    states = list(replay(answer))
    lives = [(each["state"], each["statics"]["0"]) for state in states[1:5] for each in [state["classes"]["1"]]]
    assert lives == [
        *[("being initialised", ["tag", "String", "null"])] * 2,
        ("being initialised", ["tag", "String", '"first"']), ("initialised", ["tag", "String", '"first"']),
    ]  # fmt: skip
    assert sum("field Paces$Node.next" in each for each in events_of(answer, "resolve")) == 2  # once in each pool
    assert not any("java." in each for each in events_of(answer, "load")) and events_of(answer, "library")

    assert states[-2]["objects"] == {
        str(own): {"type": "Paces$Node", "kind": "object", "fields": {
            "0": ["value", "int", str(own)], "1": ["next", "Paces$Node", {"ref": 3 - own}],
        }} for own in (1, 2)
    }  # fmt: skip
    assert [piece for step in answer["steps"] for piece in step.get("output", ())] == [
        ["stdout", "linked\n"], ["stderr", "1\n"],
    ]  # fmt: skip
    assert record.outcome == ("linked\n", "1\n", 0)
    assert "now  Paces$Node#1.next = Paces$Node#2" in text_of(answer)


def test_a_callers_stack_is_what_lies_under_the_arguments(within):
    answer = within("Paces.link,Paces.Node.<init>", "link")
    step, state = next(each for each in zip(answer["steps"], replay(answer), strict=False) if each[0]["depth"] == 2)
    frames = frames_at(step, state)
    assert "stack" not in frames["0"] and answer["methods"][frames["0"]["method"]]["name"] == "main"
    assert frames["1"]["stack"] == [["Paces$Node", frames["2"]["locals"]["0"][2]]]


def test_collections_show_what_they_hold(within):
    state = list(replay(within("Paces.collections", "collections")))[-2]
    (outermost,) = [each for each in state["objects"].values() if each["type"] == "Object[]"]
    held = [state["objects"][str(each["ref"])] for _, each in in_order(outermost["elements"])]
    contents = [[value for _, value in in_order(each.get("elements") or each["entries"])] for each in held[:-1]]
    one_two, a = ["1", "2"], ["1", '"a"']
    assert contents == [
        *[one_two] * 5, ["1"], ["1", "2", "3"], ["1"], one_two, ["2", "1"], one_two, [a], [a, ["2", '"b"']], [a], [a],
    ]  # fmt: skip
    assert [each["length"] for each in held[:-1]] == list(map(len, contents))
    assert held[-1] == {"type": "StringBuilder", "kind": "text", "text": '"built"'}


def test_throws_catches_and_an_uncaught_exception(record, pyjava):
    answer = record("Paces.fail,Paces.divide,*.<clinit>", "fail")
    assert record.outcome == pyjava("-cp", PACES, "Paces", "fail")
    assert events_of(answer, "throw", "unwind", "catch", "failure", "uncaught") == [
        'ArithmeticException#1 is thrown in Paces.divide: "/ by zero"',
        "ArithmeticException#1 leaves Paces.divide",
        "Paces.fail catches ArithmeticException#1",
        'ArithmeticException#2 is thrown in Paces$Broken.<clinit>: "/ by zero"',
        "ArithmeticException#2 leaves Paces$Broken.<clinit>",
        'Paces$Broken is erroneous, for ArithmeticException: "/ by zero"',
        "ExceptionInInitializerError#3 is thrown in Paces.fail",
        "Paces.fail catches ExceptionInInitializerError#3",
        'ArithmeticException#6 is thrown in Paces.divide: "/ by zero"',
        "ArithmeticException#6 leaves Paces.divide",
        "ArithmeticException#6 leaves Paces.fail",
        'ArithmeticException#6 is not caught, and ends "main"',
    ]
    *_, last = replay(answer)
    assert not last["threads"] and last["classes"]["1"]["state"] == "erroneous"
    assert max(len(each) for each in text_of(answer).splitlines() if "stderr" not in each) <= 100


def test_a_stack_overflow_is_told_in_a_few_lines(record):
    answer = record("Paces.overflow,Paces.recurse", "overflow", "-Xss200k")
    assert record.outcome.stdout == "overflowed\n"
    told = events_of(answer, "throw", "unwind", "catch")
    assert "is thrown" in told[0] and "catches StackOverflowError" in told[-1] and len(told) < 10
    everything = [each for step in answer["steps"] for key in ("events", "events_before") for each in step.get(key, ())]
    left = [each["frames"] for each in everything if each["kind"] == "unwind"]
    assert sum(left) == events_of(answer, "call").count("Paces.recurse()") > 1000
    assert len(json.dumps(answer)) / len(answer["steps"]) < 450


def test_each_thread_has_its_own_frames(within):
    answer = within("Paces.threads,Paces.increment", "threads")
    names = {
        state["threads"][str(step["thread"])]["name"]
        for step, state in zip(answer["steps"], replay(answer), strict=False)
        if answer["methods"][step["method"]]["name"] == "increment"
    }
    assert names == {"one", "two"}
    assert 'Thread "two"' in repr(answer)
    assert not list(replay(answer))[-1]["threads"]


def test_a_long_array_shows_the_elements_that_are_used_and_stays_small(within):
    answer = within("Paces.reverse", "reverse", limit=1000)
    loads = 0
    for step, state, frame in zip(answer["steps"], replay(answer), running_frames(answer), strict=False):
        if instruction_at(answer, step) == "iaload":
            (_, array), (_, index) = frame["stack"][-2:]
            shown = state["objects"][str(array["ref"])]
            assert shown["length"] == 5000 and len(shown["elements"]) <= 50 and shown["elements"][index] == index
            loads += 1
    assert loads > 50
    assert len(json.dumps(answer["steps"])) / 1000 < 300


def test_two_classes_of_one_name_and_unloading(record):
    answer = record("Paces*", "unload")
    assert record.outcome.stdout == "true\n"
    *_, last = replay(answer)
    guests = [
        (each["loader"].split()[0], each["state"]) for each in last["classes"].values() if "Guest" in each["name"]
    ]
    assert guests == [("app", "initialised"), ("visitor", "unloaded")]
    assert any(each.startswith("Paces$Guest of visitor") for each in events_of(answer, "unload"))


def test_the_limit_ends_the_recording_and_not_the_program(record):
    answer = record("Paces.*", "spin", "--explain-steps=50")
    assert (len(answer["steps"]), answer["end"]["reason"], record.outcome.stdout) == (50, "limit", "500500\n")
    assert "limit of 50 steps" in text_of(answer)
    assert record("Paces.add", "add", "--explain-steps=6")["end"]["reason"] == "exit"


@pytest.mark.slow
def test_a_heap_that_keeps_changing_ends_the_recording_before_its_page_is_large(record):
    answer = record("Paces.noise", "noise")
    assert (answer["end"]["reason"], record.outcome.status) == ("limit", 0)
    assert "limit of 3 MB" in text_of(answer)
    assert 3e6 < len(page_of(answer)) < 5e6


def test_an_exit_leaves_the_frames_standing(record):
    answer = record("*.main", "exit")
    assert record.outcome.status == 3 and "status 3" in answer["end"]["text"]
    assert called(answer) == {"Paces.main"}
    assert list(replay(answer))[-1]["threads"]["1"]["frames"]["0"]["line"] == answer["steps"][-1]["line"]


def test_ctrl_c_gives_the_answer():
    command, pipe = [*PYJAVA, "--explain=steps:Paces.main", "-cp", PACES, "Paces", "wait"], subprocess.PIPE
    with subprocess.Popen(
        command, stdout=pipe, stderr=pipe, text=True, env=environment(),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:  # fmt: skip
        assert child.stdout.readline() == "waiting\n"
        child.send_signal(signal.SIGINT)
        assert "The program ended with status 130" in child.communicate()[1]


def test_the_librarys_calls_before_the_program_count_only_if_there_are_no_others(record):
    calls = events_of(record("java.lang.String.hashCode", "hash", "--explain-steps=1000"), "call")
    assert calls[0] == 'String.hashCode(this = "hash")' and 'String.hashCode(this = "abc")' in calls
    assert record.outcome.stdout == "96354\n"
    answer = record("System.initPhase1", "add")
    assert called(answer) == {"System.initPhase1"} and "before any class of the program" in answer["notes"][0]


@pytest.mark.parametrize(
    ("names", "methods"),
    [
        ("Paces", {"Paces.main", "Paces.link"}),
        ("Paces.*", {"Paces.main", "Paces.link"}),
        ("*.l*k", {"Paces.link"}),
        ("*.<init>", {"Paces$Node.<init>"}),
        ("Node.<init>, Paces::link()", {"Paces$Node.<init>", "Paces.link"}),
        ("Paces$Node.<init>(int, Node)", {"Paces$Node.<init>"}),
    ],
)
def test_names(within, vm, names, methods):
    vm.load_class("Paces").main(["link"])
    answer = within(names, "link")
    assert (called(answer), answer["notes"]) == (methods, [])


@pytest.mark.parametrize(
    ("names", "note"),
    [
        ("Pace", "Did you mean Paces?"),
        ("Paces.java", "Did you mean Paces?"),
        ("Paces.ad", "Did you mean Paces.add?"),
        ("add", "Did you mean Paces.add?"),
        ("Paces.kinds", "Paces.kinds was not called"),
        ("Object.hashCode", "only abstract or native"),
    ],
)
def test_a_name_that_gives_no_step(within, names, note):
    answer = within(names, "add")
    assert not answer["steps"] and note in repr(answer)


def test_bad_settings_are_refused(vm):
    for names, limit in (("", 1), (" , ", 1), ("Paces", 0)):
        with pytest.raises(ValueError, match=r"name of a method|at least one"), vm.explain.steps(names, limit):
            pass


def test_compiled_code_is_stepped_through_and_is_compiled_again_afterwards():
    compiled = []
    with api.VM(PACES, options=["-Xcomp", "-XX:CompileOnly=Paces.*"]) as own:
        paces = own.load_class("Paces")
        own.explain._vm().events.listeners.append(
            lambda event: isinstance(event, MethodCompiled) and not event.refusal and compiled.append(event.method.name)
        )
        assert paces.spin(1000) == 500500 and "spin" in compiled
        with own.explain.steps("Paces.add") as answer:
            assert paces.spin(3) == 6
        assert events_of(answer, "return") == [f"Paces.add returns {each}" for each in (1, 2, 3)]
        compiled.clear()
        assert (paces.spin(1000), paces.add(1, 2)) == (500500, 3) and "add" in compiled


def test_a_call_that_python_interrupts_leaves_no_frame(vm):
    paces = vm.load_class("Paces")
    with vm.explain.steps("Paces.main,Paces.add") as answer:
        with pytest.raises(TimeoutError), vm.time_limit(0.05):
            paces.main(["wait"])
        paces.add(1, 2)
    assert answer["steps"][-1]["depth"] == 0 and not list(replay(answer))[-1]["threads"]


def test_a_recording_keeps_no_vm():
    with api.VM(PACES) as own, own.explain.steps("Paces") as answer:
        own.load_class("Paces").add(1, 2)
        machine = weakref.ref(own.explain._vm())
    del own
    gc.collect()
    assert machine() is None and len(answer["steps"]) == 6


def test_changes_lead_from_any_state_to_any_other():
    chance = random.Random(18)

    def document(depth):
        values = [lambda: "text", lambda: [None, chance.random() < 0.5], *[lambda: document(depth - 1)] * depth]
        return {str(key): chance.choice(values)() for key in chance.sample(range(4), chance.randrange(4))}

    for _ in range(500):
        old, new = document(3), document(3)
        kept = json.dumps(old)
        assert changed(old, changes_between(old, new)) == new and json.dumps(old) == kept

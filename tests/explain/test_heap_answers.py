"""`--explain=heap` names what fills the heap and what holds it."""

import re

import pytest
from support.fixtures import classes_of
from support.signals import answers_in, quit_until

from pyjava import VM
from pyjava.diagnostics.explain.heap import listener

HOARDS = ("-cp", classes_of("explain/Hoards"), "Hoards")


def chains_of(answer):
    return [each["accumulations"][0]["chain"] for each in answer["retainers"]]


def test_at_the_end_each_kind_of_holder_is_told(ask_once):
    [answer] = ask_once("heap:*$Shared,*$Soft,*$Weak", *HOARDS, "return", status=0)
    assert (answer["fault"], answer["occasion"], answer["is_complete"]) == (False, "end", True)
    classes = {each["class"]: (each["instances"], each["bytes"]) for each in answer["classes"]}
    assert (classes["Hoards$Link"], classes["Hoards$Plugin"]) == ((50_000, 800_000), (1, 16))
    assert sum(size for _, size in classes.values()) == answer["bytes"]
    assert 300_000 < answer["softly_reachable_bytes"] < 400_000

    _, shared, linked = answer["retainers"][:3]
    of_local, of_shared, of_linked = chains_of(answer)[:3]
    assert of_local[0] == 'the thread "main": java.lang.Thread'
    assert of_local[1].startswith("its field threadLocals")
    assert of_local[-1] == "the static field Hoards$Plugin.TABLE: byte[]"
    assert (shared["class"], shared["instances"], shared["bytes"]) == ("Hoards$Shared", 2000, 2000 * (16 + 416))
    assert {of_shared[0], shared["other_chain"][0]} == {
        "the static field Hoards.listed: java.util.ArrayList",
        "the static field Hoards.indexed: java.util.HashSet",
    }
    assert (linked["bytes"], of_linked) == (800_000, ["the static field Hoards.head: Hoards$Link"])
    assert linked["accumulations"][0]["linked_by"] == ["its field next: Hoards$Link"]

    named = {each["class"]: each["kept_by"] for each in answer["named"]}
    assert set(named) == {"Hoards$Shared", "Hoards$Soft"}
    assert named["Hoards$Soft"][0]["chain"][-1] == "its soft referent, until memory runs short: Hoards$Soft"
    assert "its field threadLocals" in ask_once.text


def test_a_tree_is_one_place_and_no_chain(ask_once):
    [answer] = ask_once("heap", *HOARDS, "tree")
    [place] = answer["retainers"][0]["accumulations"]
    assert place["chain"] == [
        "the static field Hoards.kept: java.util.TreeMap",
        "its field root: java.util.TreeMap$Entry",
    ]
    assert place["linked_by"] is None
    assert [(each["class"], each["instances"], each["bytes"]) for each in place["under"]] == [
        ("Hoards$Shared", 3000, 3000 * (16 + 416))
    ]
    assert "under 3,000 Hoards$Shared" in ask_once.text


@pytest.mark.slow
def test_an_exit_is_answered_before_the_hooks_and_with_the_stack(ask_once):
    [answer] = ask_once("heap", *HOARDS, "exit", status=3)
    operand, hooked = chains_of(answer)[:2]
    assert operand == ["an operand of a running method: long[]"]
    assert hooked[0] == "the static field Hoards.untilHooks: Hoards$Plugin"


def test_an_error_is_answered_before_the_stack_unwinds(ask_once):
    error, end = ask_once("heap", "-Xmx8m", *HOARDS, "swallow", status=0)
    assert (error["fault"], error["occasion"], error["error"]["message"]) == (True, "out_of_memory", "Java heap space")
    assert error["limit_bytes"] == 8 << 20 < error["retainers"][0]["bytes"] * 1.25
    root = r"(the variable entries|a variable of machine code).* of Hoards\.fill\(.*: java\.util\.LinkedHashMap"
    assert re.fullmatch(root, chains_of(error)[0][0])
    assert (end["fault"], end["occasion"]) == (False, "end")
    assert end["bytes"] < 1 << 20


def test_an_error_that_the_program_expects_is_answered_once_and_is_no_fault(ask_once):
    error, end = ask_once("heap", "-Xmx8m", *HOARDS, "retry", status=0)
    assert (error["fault"], end["fault"]) == (False, False)
    assert error["error"]["expected_by"].startswith("Hoards.main(Hoards.java:")
    assert error["retainers"][0]["class"] == "java.util.LinkedHashMap"


@pytest.mark.slow
@pytest.mark.parametrize(("options", "faults"), [([], [False, True]), (["-XX:+ExitOnOutOfMemoryError"], [True])])
def test_an_expected_error_that_ends_the_program_is_a_fault(ask_once, options, faults):
    answers = ask_once("heap", "-Xmx8m", *options, *HOARDS, "rethrow")
    assert [each["fault"] for each in answers] == faults
    assert answers[0]["error"]["requested_bytes"] >= 800_000_000
    assert "That one array is larger than all that the heap holds" in ask_once.text


def test_at_sigquit_while_another_thread_allocates(tmp_path):
    text = quit_until(answers_in, tmp_path, "--explain=heap", "--explain-format=json", *HOARDS, "wait")
    answer = answers_in(text)[0]
    assert (answer["fault"], answer["occasion"]) == (False, "signal")
    [root] = chains_of(answer)[0]
    assert re.fullmatch(r'the variable buffer of Hoards\.main\(Hoards\.java:\d+\) in the thread "main": long\[\]', root)


def test_with_no_memory_for_the_search_the_classes_are_counted(monkeypatch):
    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr(listener, "Retention", refuse)
    with VM() as vm:
        answer = vm.explain.heap()
    assert (answer["is_complete"], answer["retainers"]) == (False, [])
    assert "java.lang.String" in [each["class"] for each in answer["classes"]]
    assert "not enough memory to search" in repr(answer)


@pytest.mark.slow
def test_a_cache_of_guavas_with_no_bound(ask_once, planted):
    line = "heap", "-Xmx16m", "-cp", ":".join(planted("SessionCache", "com.google.guava:guava:32.1.3-jre"))
    [answer] = ask_once(*line, "SessionCache", "unbounded", status=1)
    [place] = answer["retainers"][0]["accumulations"]
    assert answer["fault"]
    assert place["chain"][0].startswith("the static field SessionCache.sessions: com.google.common.cache.")
    assert place["under"][0]["class"] == "SessionCache$Session"
    assert place["under"][0]["bytes"] > 0.8 * answer["bytes"]

    [answer] = ask_once(*line, "SessionCache", "bounded", status=0)
    assert not answer["fault"]
    assert "SessionCache.sessions" not in ask_once.text

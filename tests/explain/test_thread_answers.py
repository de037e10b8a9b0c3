"""`--explain=threads` names the threads, the locks and the lines of a deadlock."""

import json

import pytest
from support.fixtures import classes_of
from support.signals import quit_until

STUCK, KNOTS = classes_of("explain/Stuck"), classes_of("explain/Knots")
AS_JSON = ["--explain=threads", "--explain-format=json"]
REENTRANT = "a java.util.concurrent.locks.ReentrantLock$NonfairSync"


def answer_of(folder, *arguments, deadlocks=0):
    def latest(text):
        return json.loads(text.splitlines()[-1])

    answer = latest(quit_until(lambda text: len(latest(text)["deadlocks"]) >= deadlocks, folder, *AS_JSON, *arguments))
    return answer, {each["name"]: each for each in answer["threads"]}


def names_in(answer):
    return sorted(sorted(each["name"] for each in cycle) for cycle in answer["deadlocks"])


def test_monitors_and_initialisers(tmp_path):
    answer, threads = answer_of(tmp_path, "-cp", STUCK, "Stuck", deadlocks=2)
    assert (answer["fault"], names_in(answer)) == (True, [["egg", "hen"], ["left-first", "right-first"]])
    assert threads["egg"]["waits_for"] == "the initialisation of Stuck$Hen"
    assert threads["right-first"]["waits_for"] == "the monitor of a Stuck$Left"
    assert threads["right-first"]["taken_in"].startswith("Stuck.lock(Stuck.java:")


@pytest.mark.parametrize("options", [["--explain=threads"], []], ids=["the answer", "the thread dump"])
def test_the_text_names_both_deadlocks(tmp_path, options):
    subjects = ["Stuck$Left", "Stuck$Right", "the initialisation of Stuck$Hen"]

    def names_all(text):
        return all(each in text.partition("eadlock")[2] for each in subjects)

    assert '"left-first"' in quit_until(names_all, tmp_path, *options, "-cp", STUCK, "Stuck").partition("eadlock")[2]


def test_owned_locks_joins_and_an_upgrade(tmp_path):
    answer, threads = answer_of(tmp_path, "-cp", KNOTS, "Knots", "stuck")
    assert names_in(answer) == [["journal-first", "ledger-first"], ["ping", "pong"], ["upgrader"]]
    ledger, journal = threads["ledger-first"], threads["journal-first"]
    assert {ledger["waits_for"], journal["waits_for"]} == {f"{REENTRANT} #1", f"{REENTRANT} #2"}
    assert (ledger["holds"], journal["holds"]) == ([journal["waits_for"]], [ledger["waits_for"]])
    assert ledger["blocked_on"]["field"] == "the field Knots.journal"
    assert journal["blocked_on"]["field"] == "the static field Knots.ledger"
    assert ledger["own_frame"] == "Knots.both(Knots.java:38)"


def test_a_deadlock_is_drawn_from_the_programs_own_lines(tmp_path):
    arguments = "--explain=threads", "-cp", KNOTS, "Knots", "stuck"
    text = quit_until(lambda text: text.count("Deadlock") > 3, tmp_path, *arguments)  # so the first answer is whole
    deadlocks = text[text.index("Deadlock") :].partition('"Reference Handler"')[0]
    assert "Knots.both(Knots.java:38)" in deadlocks
    assert "Unsafe.park" not in deadlocks


@pytest.mark.parametrize(("case", "cycles"), [("healthy", []), ("timed", [["impatient", "patient"]])])
def test_a_wait_that_can_end_is_no_fault(tmp_path, case, cycles):
    answer, threads = answer_of(tmp_path, "-cp", KNOTS, "Knots", case)
    assert (answer["fault"], names_in(answer)) == (False, cycles)
    assert threads["joins-idle"]["waits_for"] == 'the end of the thread "idle"'
    assert threads["idle"]["blocked_on"]["field"] == "the static field Knots.never"


@pytest.mark.slow
def test_a_deadlock_with_the_lock_of_a_logging_library(tmp_path, planted):
    path = ":".join(planted("LoggingKnot", "ch.qos.logback:logback-classic:1.5.18"))
    answer, threads = answer_of(tmp_path, "-cp", path, "LoggingKnot", "together")
    assert (answer["fault"], names_in(answer)) == (True, [["counter", "writer"]])
    assert threads["writer"]["blocked_on"]["field"] == "the static field LoggingKnot.quota"
    assert threads["counter"]["blocked_on"]["field"].endswith("OutputStreamAppender.streamWriteLock")
    answer, _ = answer_of(tmp_path, "-cp", path, "LoggingKnot", "apart")
    assert (answer["fault"], answer["deadlocks"]) == (False, [])

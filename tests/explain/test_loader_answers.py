"""`--explain=loaders` names what keeps a loader alive."""

import pytest
from support.fixtures import classes_of

CAUSES = classes_of("explain/Causes")
HOARDS = ("-cp", classes_of("explain/Hoards"), "Hoards")


def chains_of(kept):
    return {each["loader"].split()[0]: each["chain"] for each in kept}


def test_what_keeps_a_loader_alive(ask):
    [answer] = ask("loaders:leaked,dropped", "-cp", CAUSES, "Causes")
    assert [each["loader"].split()[0] for each in answer["tree"]["children"]] == ["platform", "leaked"]
    assert answer["tree"]["children"][1]["classes"] == 1
    [kept] = answer["kept_alive"]
    assert kept["chain"][0] == "the static field Causes.registry: java.util.HashMap"
    assert kept["chain"][-2:] == ["its class: class Causes$Plugin", "its field classLoader: java.net.URLClassLoader"]


def test_a_leak_through_a_thread_local_of_main(ask):
    [answer] = ask("loaders:local,dropped", *HOARDS, "return")
    [(name, chain)] = chains_of(answer["kept_alive"]).items()
    assert (answer["fault"], name, answer["unreachable"]) == (True, "local", 1)
    assert chain[0] == 'the thread "main": java.lang.Thread'
    assert chain[1].startswith("its field threadLocals")
    assert "(closed) is kept alive by" in ask.text


def test_what_main_kept_is_told_though_another_thread_outlives_it(ask):
    [answer] = ask("loaders:local,handed", *HOARDS, "outlive")
    assert chains_of(answer["kept_until_main_ended"])["local"][0].startswith('the thread "main"')
    assert chains_of(answer["kept_alive"])["handed"][0].startswith('the thread "worker"')


@pytest.mark.slow
def test_an_exit_is_answered_before_the_hooks(ask):
    [answer] = ask("loaders:hooked", *HOARDS, "exit", status=3)
    assert chains_of(answer["kept_alive"])["hooked"][0] == "the static field Hoards.untilHooks: Hoards$Plugin"


def test_a_loader_that_is_in_use_or_only_softly_held_is_no_fault(ask):
    [answer] = ask("loaders:open,soft,outer", *HOARDS, "innocent")
    chains = chains_of(answer["kept_alive"])
    assert (answer["fault"], set(chains)) == (False, {"open", "soft", "outer"})
    assert chains["soft"][1].startswith("its soft referent")
    outer = answer["tree"]["children"][-1]  # the VM has never asked it for a class
    assert [each["loader"].split()[0] for each in (outer, *outer["children"])] == ["outer", "inner"]


@pytest.mark.slow
def test_a_jdbc_driver_that_stays_registered(ask, planted):
    classes, driver = planted("Redeployer", "com.h2database:h2:2.3.232")
    [answer] = ask("loaders:webapp", "-cp", classes, "Redeployer", "careless", driver, status=0)
    chain = chains_of(answer["kept_alive"])["webapp"]
    assert answer["fault"]
    assert chain[0].startswith("the static field java.sql.DriverManager.registeredDrivers")
    assert "its field driver: org.h2.Driver" in chain

    [answer] = ask("loaders:webapp", "-cp", classes, "Redeployer", "tidy", driver, status=0)
    assert (answer["fault"], answer["kept_alive"], answer["unreachable"]) == (False, [], 1)

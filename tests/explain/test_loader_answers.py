"""`--explain=loaders` names what keeps a loader alive."""

from support.fixtures import classes_of

CAUSES = classes_of("explain/Causes")


def test_what_keeps_a_loader_alive(ask):
    [answer] = ask("loaders:leaked,dropped", "-cp", CAUSES, "Causes")
    assert [each["loader"].split()[0] for each in answer["tree"]["children"]] == ["platform", "leaked"]
    assert answer["tree"]["children"][1]["classes"] == 1
    [kept] = answer["kept_alive"]
    assert kept["chain"][0] == "the static field Causes.registry: java.util.HashMap"
    assert kept["chain"][-2:] == ["its class: class Causes$Plugin", "its field classLoader: java.net.URLClassLoader"]

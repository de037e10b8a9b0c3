import zipfile

import pytest
from support.fixtures import classes_of
from support.launch import HOME, HOTSPOT, PYJAVA, launch
from support.machine_code import OPTIMISED, only

needs_attach = pytest.mark.skipif(
    "jdk.attach" not in (HOME / "release").read_text(), reason="the home lacks jdk.attach"
)


def make_jar(path, fixture, *attributes):
    classes = classes_of(f"agents/{fixture}")
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "".join(f"{line}\r\n" for line in ("Manifest-Version: 1.0", *attributes)))
        for file in classes.rglob("*.class"):
            jar.write(file, file.relative_to(classes))
    return path


@pytest.fixture
def attachable(tmp_path):
    return make_jar(tmp_path / "agent.jar", "Attaching", "Agent-Class: Attaching", "Can-Retransform-Classes: TRUE")


@pytest.fixture
def redefining(tmp_path):
    """The arguments that run a program which redefines its own classes."""
    abilities = ("can-redefine-classes: true", "Can-Retransform-Classes: true")
    jar = make_jar(tmp_path / "agent.jar", "Redefinition", "Premain-Class: Redefinition", *abilities)
    return f"-javaagent:{jar}", "-Xshare:off", "Redefinition"


def test_redefinition_reaches_every_caller_and_spares_running_frames(redefining, same_as_java):
    assert "running v1, then static v2" in same_as_java(*redefining).stdout


@pytest.mark.slow
@pytest.mark.parametrize("mode", [["-Xcomp"], OPTIMISED], ids=["quick", "optimised"])
def test_redefinition_withdraws_machine_code(redefining, counting, hotspot, tmp_path, mode):
    assert str(launch(counting.command, *mode, *redefining, cwd=tmp_path)) == str(hotspot(*redefining))
    assert counting.exits("Redefinition$Target.step") == 5 * 300_000  # every call, in each version
    assert counting.exits("Redefinition$Target.running") == 1  # which was redefined while it ran


@pytest.mark.parametrize("attributes", [(), ("Premain-Class: Absent",)])
def test_an_agent_that_cannot_start_stops_the_launch(tmp_path, pyjava, attributes):
    jar = make_jar(tmp_path / "agent.jar", "Redefinition", *attributes)
    outcome = pyjava(f"-javaagent:{jar}", "Redefinition")
    assert outcome.status == 1
    assert outcome.stdout.startswith("Error occurred during initialization of VM")
    assert ("ClassNotFoundException: Absent" if attributes else "Failed to find Premain-Class") in outcome.stderr


@needs_attach
def test_a_program_attaches_to_itself(attachable, same_as_java):
    outcome = same_as_java("-Djdk.attach.allowAttachSelf", "-cp", attachable, "Attaching", "self", attachable)
    assert "agentmain(a=b) on Attach Listener" in outcome.stdout


@needs_attach
@pytest.mark.parametrize("child", [HOTSPOT, pytest.param(PYJAVA, marks=pytest.mark.slow)], ids=["java", "pyjava"])
def test_a_child_attaches_to_its_parent(attachable, same_as_java, child):
    outcome = same_as_java("-cp", attachable, "Attaching", "child", attachable, *child)
    assert "agentmain(a=b) on Attach Listener" in outcome.stdout


@pytest.fixture
def altering(tmp_path):
    attributes = ("Premain-Class: AlteredIntrinsics", "Can-Redefine-Classes: true")
    return (
        f"-javaagent:{make_jar(tmp_path / 'agent.jar', 'AlteredIntrinsics', *attributes)}",
        "-Xshare:off",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-CheckIntrinsics",
        "AlteredIntrinsics",
    )


def test_an_intrinsic_yields_to_a_redefinition_of_its_method_or_a_callee(altering, same_as_java):
    lines = same_as_java("-Xint", *altering, "redefine").stdout.splitlines()
    assert [line[:5] for line in lines] == ["180.0", "3.150", "180.0", "181.0", "180.0"]


@pytest.mark.slow
def test_a_folded_intrinsic_yields_in_a_running_frame(altering, counting, hotspot, tmp_path):
    outcome = launch(counting.command, *OPTIMISED, *altering, "redefine", cwd=tmp_path, env=only("AlteredIntrinsics"))
    assert str(outcome) == str(hotspot("-Xint", *altering, "redefine"))
    assert counting.exits("AlteredIntrinsics.floorAfter") > 100


def test_an_intrinsic_yields_to_a_transformer(altering, same_as_java):
    assert same_as_java(*altering, "transform").stdout == "180.0 18\n"


def test_an_intrinsic_yields_to_a_patch(hotspot, same_as_java):
    program = ("-cp", classes_of("agents/AlteredIntrinsics"), "AlteredIntrinsics")
    hotspot(*program, "write patch")
    assert same_as_java("--patch-module=java.base=patch", *program, "print").stdout == "181.0 18\n"

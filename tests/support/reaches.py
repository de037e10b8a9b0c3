"""An application, a library, two releases of what that needs, and the answers about them, got without a process."""

from pyjava.diagnostics.explain.answers import Collector
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.places import Places
from pyjava.vm.image.home import find_java_home
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import HOME

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><dependencies>
<dependency><artifactId>extra</artifactId>{}</dependency></dependencies></project>"""


def classes(*prefixes):
    return {name: data for name, data in entries_of(classes_of("explain/Reaches")).items() if name.startswith(prefixes)}


APPLICATION = classes("Reaches")
TOOL = classes("tool/") | {"META-INF/services/tool.Job": "# one\r\ntool.Job$Modern\r\n"}
NEW_BASE, EXTRA = classes("basenew/"), classes("extra/")
OLD_BASE = {"basenew/Base.class": classes("baseold/")["baseold/Base.class"].replace(b"baseold", b"basenew")}


def tool_with_pom(detail):
    return TOOL | {"META-INF/maven/example/tool/pom.xml": POM.format(detail)}


def class_path(folder, application=APPLICATION, tool=TOOL, base=OLD_BASE, extra=None):
    jars = {"app.jar": application, "tool-1.jar": tool, "base-1.jar": base, "extra-1.jar": extra}
    return ":".join(str(write_jar(folder / name, entries)) for name, entries in jars.items() if entries)


def answer_of(question, path, names=""):
    """With the exit status that it would give, as `status`."""
    home = find_java_home(str(HOME))
    status = question(home, Places(home.feature).of_class_path(str(path)), Names(names), output := Collector())
    output.answers[0].status = status
    return output.answers[0]

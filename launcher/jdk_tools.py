"""The JDK's other commands. Each is `java`'s launcher, built with a main class and some options of its own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from pyjava.launcher.argument_files import read_argument_file
from pyjava.launcher.class_path import expand_wildcards
from pyjava.launcher.errors import LaunchError

if TYPE_CHECKING:
    from pyjava.vm.image.home import JavaHome


class Tool(NamedTuple):
    main: str  # module/class
    options: tuple[str, ...] = ()
    expands_wildcards: bool = False  # in the class path among its own arguments
    expands_files: bool = False  # others, such as javac, read an @file themselves, and by other rules

    def is_in(self, home: JavaHome) -> bool:
        module, _, main_class = self.main.partition("/")
        return home.image.read(module, f"{main_class.replace('.', '/')}.class") is not None


_ALL_MODULES = ("--add-modules=ALL-DEFAULT",)  # for the plug-ins, such as annotation processors, that a tool loads
_DEBUGGERS = ("-Dsun.jvm.hotspot.debugger.useProcDebugger", "-Dsun.jvm.hotspot.debugger.useWindbgDebugger")
_CONSOLE = (
    *("--add-opens=java.base/java.io=jdk.jconsole", *_ALL_MODULES),
    *("-Djconsole.showOutputViewer", "-Djdk.attach.allowAttachSelf=true"),
)
TOOLS = {
    "jar": Tool("jdk.jartool/sun.tools.jar.Main"),
    "jarsigner": Tool("jdk.jartool/sun.security.tools.jarsigner.Main"),
    "javac": Tool("jdk.compiler/com.sun.tools.javac.Main", _ALL_MODULES, expands_wildcards=True),
    "javadoc": Tool("jdk.javadoc/jdk.javadoc.internal.tool.Main", _ALL_MODULES, expands_wildcards=True),
    "javap": Tool("jdk.jdeps/com.sun.tools.javap.Main", expands_wildcards=True),
    "jcmd": Tool("jdk.jcmd/sun.tools.jcmd.JCmd"),
    "jconsole": Tool("jdk.jconsole/sun.tools.jconsole.JConsole", _CONSOLE),
    "jdb": Tool("jdk.jdi/com.sun.tools.example.debug.tty.TTY"),
    "jdeprscan": Tool("jdk.jdeps/com.sun.tools.jdeprscan.Main", expands_wildcards=True),
    "jdeps": Tool("jdk.jdeps/com.sun.tools.jdeps.Main", expands_wildcards=True),
    "jfr": Tool("jdk.jfr/jdk.jfr.internal.tool.Main", expands_wildcards=True),
    "jhsdb": Tool("jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"),
    "jimage": Tool("jdk.jlink/jdk.tools.jimage.Main", expands_files=True),
    "jinfo": Tool("jdk.jcmd/sun.tools.jinfo.JInfo", _DEBUGGERS),
    "jlink": Tool("jdk.jlink/jdk.tools.jlink.internal.Main", _ALL_MODULES, expands_wildcards=True, expands_files=True),
    "jmap": Tool("jdk.jcmd/sun.tools.jmap.JMap", _DEBUGGERS),
    "jmod": Tool("jdk.jlink/jdk.tools.jmod.Main", expands_wildcards=True, expands_files=True),
    "jnativescan": Tool("jdk.jdeps/com.sun.tools.jnativescan.Main", expands_wildcards=True),
    "jpackage": Tool("jdk.jpackage/jdk.jpackage.main.Main"),
    "jps": Tool("jdk.jcmd/sun.tools.jps.Jps"),
    "jrunscript": Tool("java.scripting/com.sun.tools.script.shell.Main", _ALL_MODULES),
    "jshell": Tool("jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", expands_wildcards=True),
    "jstack": Tool("jdk.jcmd/sun.tools.jstack.JStack", _DEBUGGERS),
    "jstat": Tool("jdk.jcmd/sun.tools.jstat.Jstat"),
    "jstatd": Tool("jdk.jstatd/sun.tools.jstatd.Jstatd"),
    "jwebserver": Tool("jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"),
    "keytool": Tool("java.base/sun.security.tools.keytool.Main"),
    "rmiregistry": Tool("java.rmi/sun.rmi.registry.RegistryImpl"),
    "serialver": Tool("jdk.compiler/sun.tools.serialver.SerialVer", expands_wildcards=True),
}
_CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")


def java_arguments_of(name: str, words: list[str], environment: Mapping[str, str]) -> list[str]:
    """The command line of `java` that a tool's arguments stand for."""
    if name not in TOOLS:
        raise LaunchError(f"Error: --tool requires one of: {', '.join(TOOLS)}")
    tool = TOOLS[name]
    if tool.expands_files:
        words = [each for word in words for each in _expand_file(word)]
    if "-J" in words:
        raise LaunchError("Error: The -J option should not be followed by a space.")
    options = [*tool.options, "-Xms8m", *(word[2:] for word in words if word.startswith("-J"))]
    if "CLASSPATH" in environment:  # for the tool to search, and not for its own classes
        options.insert(0, f"-Denv.class.path={expand_wildcards(environment['CLASSPATH'])}")
    arguments = [word for word in words if not word.startswith("-J")]
    if tool.expands_wildcards:
        arguments = list(map(_expand_class_path, ["", *arguments], arguments))
    if name == "jshell" and not any(word.startswith(("--execution", "-execution")) for word in arguments):
        arguments.insert(0, "--execution=local")  # its default, a second VM under JDWP, is slower to start
    return [*options, "-m", tool.main, *arguments]


def properties_of_tool(name: str, home: JavaHome) -> dict[str, str]:
    """Those that depend on the class library, which is chosen only after the command line has been read."""
    properties = {"application.home": home.path}
    if name == "rmiregistry" and home.feature == 21:  # it installs one, which 17 allows anyway and 25 has removed
        properties["java.security.manager"] = "allow"
    return properties


def _expand_file(word: str) -> list[str]:
    if word.startswith("@@"):
        return [word[1:]]
    return read_argument_file(word[1:]) if word.startswith("@") and word != "@" else [word]


def _expand_class_path(previous: str, word: str) -> str:
    if previous in _CLASS_PATH_OPTIONS:
        return expand_wildcards(word)
    option, equals, path = word.partition("=")
    if option != "--class-path" or not equals:
        return word
    if not path:
        raise LaunchError(f"Error: {word} requires class path specification")
    return f"{option}={expand_wildcards(path)}"

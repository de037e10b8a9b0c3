"""Well-known command-line jars. The result is what each prints and the files that it writes."""

import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from tools import PROGRAMS, Vm, artifacts, class_path, compiled, digests

_INPUTS = PROGRAMS / "tools"
_JAVAC_INSIDES = " ".join(
    f"--add-exports=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED"
    for name in ("api", "code", "file", "main", "parser", "tree", "util")
)


class Tool(NamedTuple):
    coordinates: str
    commands: str  # joined by " & ". JAR stands for the first artifact's file.
    is_repeatable: bool = True  # whether the files that it writes are the same each time


TOOLS = {
    "checkstyle": Tool(
        "com.puppycrawl.tools:checkstyle:10.26.1",
        "com.puppycrawl.tools.checkstyle.Main -c /google_checks.xml Stock.java",
    ),
    "rhino": Tool("org.mozilla:rhino-all:1.8.0", "org.mozilla.javascript.tools.shell.Main words.js"),
    "saxon": Tool("net.sf.saxon:Saxon-HE:12.8", "net.sf.saxon.Transform -s:stock.xml -xsl:stock.xsl"),
    "antlr": Tool("org.antlr:antlr4:4.13.2", "org.antlr.v4.Tool -visitor Sums.g4"),
    "clojure": Tool("org.clojure:clojure:1.12.1", "clojure.main words.clj"),
    "ecj": Tool("org.eclipse.jdt:ecj:3.43.0", "org.eclipse.jdt.internal.compiler.batch.Main -17 -d out Stock.java"),
    "cfr": Tool("org.benf:cfr:0.152", "org.benf.cfr.reader.Main classes/Stock.class"),
    "jython": Tool("org.python:jython-standalone:2.7.4", "-Dpython.cachedir.skip=true org.python.util.jython words.jy"),
    "derby": Tool(
        "org.apache.derby:derbytools:10.16.1.1 org.apache.derby:derby:10.16.1.1",
        "'-Dij.database=jdbc:derby:db;create=true' org.apache.derby.tools.ij stock.sql",
        is_repeatable=False,
    ),
    "ant": Tool("org.apache.ant:ant:1.10.15", "org.apache.tools.ant.Main"),
    "google-java-format": Tool(
        "com.google.googlejavaformat:google-java-format:1.28.0",
        f"{_JAVAC_INSIDES} com.google.googlejavaformat.java.Main Stock.java",
    ),
    "jruby": Tool("org.jruby:jruby-complete:9.4.13.0", "org.jruby.Main --disable-gems words.rb"),
    "closure": Tool(
        "com.google.javascript:closure-compiler:v20240317",
        "com.google.javascript.jscomp.CommandLineRunner --js words.js --warning_level QUIET",
    ),
    "jacoco": Tool(
        "org.jacoco:org.jacoco.agent:0.8.13:runtime org.jacoco:org.jacoco.cli:0.8.13",
        "-javaagent:JAR=includes=Stock Stock"
        " & org.jacoco.cli.internal.Main report jacoco.exec --classfiles classes --csv /dev/stdout --quiet",
        is_repeatable=False,
    ),
    "nashorn": Tool("org.openjdk.nashorn:nashorn-core:15.6", "org.openjdk.nashorn.tools.Shell words.js"),
    "avro": Tool("org.apache.avro:avro-tools:1.12.0", "org.apache.avro.tool.Main compile schema stock.avsc out"),
    "pmd": Tool(
        "net.sourceforge.pmd:pmd-cli:7.7.0 net.sourceforge.pmd:pmd-java:7.7.0",
        "net.sourceforge.pmd.cli.PmdCli check --no-progress --no-cache --no-fail-on-violation"
        " -R category/java/bestpractices.xml -d Stock.java",
    ),
    "luaj": Tool("org.luaj:luaj-jse:3.0.1", "lua words.lua"),
    "jflex": Tool("de.jflex:jflex:1.9.1", "jflex.Main Words.flex"),
    "proguard": Tool(
        "com.guardsquare:proguard-base:7.7.0",
        "proguard.ProGuard -injars classes -outjars out -libraryjars JAR -dontwarn -dontnote -dontpreverify"
        " '-keep class Stock { public static void main(java.lang.String[]); }'",
    ),
    "hsqldb": Tool(
        "org.hsqldb:sqltool:2.7.4 org.hsqldb:hsqldb:2.7.4",
        "org.hsqldb.cmdline.SqlTool --inlineRc=url=jdbc:hsqldb:mem:a,user=sa,password= stock.sql",
    ),
    "vineflower": Tool(
        "org.vineflower:vineflower:1.11.1",
        "org.jetbrains.java.decompiler.main.decompiler.ConsoleDecompiler --silent classes out",
    ),
}
_VARYING = re.compile(r"(?<=Total time: ).*|\d+(?= ms\b)|^\w+ \d+, \d{4} .* [AP]M")


def run_tool(tool: Tool, vm: Vm, folder: Path) -> list[str]:
    coordinates = tool.coordinates.split()
    libraries, first = artifacts(*coordinates), artifacts(coordinates[0], transitive=False)[0]
    shutil.copytree(_INPUTS, folder, dirs_exist_ok=True)
    shutil.copytree(compiled(_INPUTS / "Stock.java", []), folder / "classes")
    output = []
    for command in tool.commands.split(" & "):
        words = [word.replace("JAR", str(first)) for word in shlex.split(command)]
        output += vm.run("-cp", class_path(folder / "classes", *libraries), *words, cwd=folder)
    lines = [_VARYING.sub("", line) for line in output if not line.startswith("WARNING")]
    return lines + digests(folder) if tool.is_repeatable else lines

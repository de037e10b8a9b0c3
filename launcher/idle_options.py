"""Warnings of the options that promise a file, a report or an action, and give none here. Tuning needs no warning."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.diagnostics.log_output import LogOutput
    from pyjava.launcher.vm_settings import VmSettings

_NO_GC_LOG = "pyjava keeps no log of collections. See --explain=memory."
_NO_JMX_AGENT = "pyjava starts no JMX agent."
_FLAGS = {
    _NO_GC_LOG: "PrintGC PrintGCDetails",
    _NO_JMX_AGENT: "ManagementServer",
    "pyjava has no Flight Recorder. See --explain=profile.": """
        FlightRecorder FlightRecorderOptions StartFlightRecording""",
    "pyjava writes no archive of classes or code. See --precompile.": """
        AOTCacheOutput AOTMode AOTPrintTrainingInfo ArchiveClassesAtExit AutoCreateSharedArchive DumpSharedSpaces
        DynamicDumpSharedSpaces PrintSharedArchiveAndExit PrintSharedDictionary RecordDynamicDumpInfo""",
    "pyjava writes no list of classes. See -Xlog:class+load.": "DumpLoadedClassList",
    "pyjava has no such log. See --explain=life.": "LogClassLoadingCauseFor",
    "pyjava reports a crash on stderr, and then does nothing more.": """
        DumpReplayDataOnError ErrorFile ErrorFileToStdout ExtensiveErrorReports OnError ShowMessageBoxOnError
        SuppressFatalErrorMessage""",
    "pyjava dumps no heap at a collection. See jcmd's GC.heap_dump.": "HeapDumpAfterFullGC HeapDumpBeforeFullGC",
    "pyjava keeps no such account of memory. See --explain=memory.": """
        NativeMemoryTracking PrintMemoryMapAtExit PrintMetaspaceStatisticsAtExit PrintNMTStatistics
        PrintStringTableStatistics""",
    "pyjava writes no such file.": """
        AllocateHeapAt DumpPerfMapAtExit LogCompilation LogFile LogVMOutput PerfDataSaveFile PerfDataSaveToFile""",
    "pyjava's compilers give no such report. See -XX:+PrintCompilation.": """
        CIPrintCompileQueue CITime CompilerDirectivesPrint LogTouchedMethods PrintAdapterHandlers PrintAssembly
        PrintCodeCache PrintCodeCacheOnCompilation PrintCodeHeapAnalytics PrintCompilation2
        PrintCompilerMemoryStatisticsAtExit PrintInlining PrintInterpreter PrintIntrinsics PrintMethodData
        PrintMethodFlushingStatistics PrintMethodHandleStubs PrintNMethods PrintNativeNMethods PrintOptoAssembly
        PrintSignatureHandlers PrintStubCode PrintTieredEvents PrintTouchedMethodsAtExit TraceCompilerThreads
        TraceDeoptimization TraceTypeProfile""",
    "pyjava prints no such report.": """
        DiagnoseSyncOnValueBasedClasses DisplayVMOutputToStderr JVMCIPrintProperties PrintBiasedLockingStatistics
        PrintExtendedThreadInfo PrintFlagsInitial PrintFlagsRanges PrintPreciseBiasedLockingStatistics
        PrintPreciseRTMLockingStatistics PrintVMInfoAtExit PrintVMOptions SafepointTimeout TraceJVMTI""",
    "pyjava has no probes.": "DTraceAllocProbes DTraceMethodProbes DTraceMonitorProbes ExtendedDTraceProbes",
    "pyjava does not end or pause for this.": """
        AbortVMOnAOTCodeFailure AbortVMOnCompilationFailure AbortVMOnException AbortVMOnSafepointTimeout
        AbortVMOnVMOperationTimeout PauseAtExit PauseAtStartup SelfDestructTimer""",
}
_SWITCHED_OFF = (False, "", "0", "off")
_READING_AOT_MODES = ("auto", "on")
_OPTIONS = {  # by how they start
    "-Xloggc:": _NO_GC_LOG,
    "-verbose:gc": _NO_GC_LOG,
    "-verbose:jni": "pyjava keeps no log of native methods.",
    "-verbose:module": "pyjava keeps no log of modules. See --show-module-resolution.",
    "-Xprof": "it is obsolete. See --explain=profile.",
    "-Dcom.sun.management.jmxremote.port=": _NO_JMX_AGENT,
    "-Dcom.sun.management.config.file=": _NO_JMX_AGENT,
}
_QUIET_LEVELS = ("=warning", "=error", "=off")


def warnings_of_idle_options(settings: VmSettings) -> list[str]:
    found = [*_idle_flags(settings.options.flags)]
    for argument in settings.options.arguments:
        if argument.startswith("-Xlog:"):
            found += _idle_selections(argument)
        elif argument in ("-Dcom.sun.management.jmxremote", "-Dcom.sun.management.jmxremote=true"):
            found.append(f"{argument} has no effect: {_NO_JMX_AGENT}")
        else:
            found += [
                f"{argument} has no effect: {why}" for start, why in _OPTIONS.items() if argument.startswith(start)
            ]
    return list(dict.fromkeys(found))


def _idle_flags(flags: dict[str, bool | str]) -> Iterator[str]:
    reasons = {name: reason for reason, names in _FLAGS.items() for name in names.split()}
    for name, value in flags.items():
        is_off = value in _SWITCHED_OFF or (name == "AOTMode" and value in _READING_AOT_MODES)
        if name in reasons and (not is_off or (value == "" and name == "StartFlightRecording")):
            yield f"-XX:{'+' * (value is True)}{name} has no effect: {reasons[name]}"


def _idle_selections(argument: str) -> Iterator[str]:
    """One that asks only for warnings is silent, as a healthy HotSpot is, unless it names a file."""
    from pyjava.diagnostics.log_output import TAG_SETS

    selections, _, rest = argument.removeprefix("-Xlog:").partition(":")
    if selections in ("disable", "async"):
        return
    logs = f"pyjava's only logs are {', '.join(each.replace(',', '+') for each in TAG_SETS)}."
    asked = [each for each in selections.split(",") if not each.lower().endswith(_QUIET_LEVELS)]
    unknown = [each for each in asked if not _selects_a_log(f"{each.partition('=')[0] or 'all'}=trace")]
    is_to_file = rest.partition(":")[0] not in ("", "stdout", "stderr")
    if (is_to_file or (asked and unknown == asked)) and not _selects_a_log(selections):
        yield f"{argument} has no effect{', and writes no file' * is_to_file}: {logs}"
    elif unknown:
        yield f"{argument} logs nothing for {', '.join(unknown)}: {logs}"


def _selects_a_log(selections: str) -> bool:
    from pyjava.launcher.log_options import configure_log

    outputs: dict[str, LogOutput] = {}
    configure_log(outputs, selections)
    return any(output.tag_sets for output in outputs.values())

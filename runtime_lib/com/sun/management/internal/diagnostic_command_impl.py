"""The DiagnosticCommand bean, which has those of `jcmd`'s commands that write nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of
from pyjava.vm.tools.command_syntax import Command, CommandError, Parameter
from pyjava.vm.tools.commands import COMMANDS, execute

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/DiagnosticCommandImpl")
natives.constant(None, "setNotificationEnabled(Z)V")  # the commands never change

_COMMAND = "com/sun/management/internal/DiagnosticCommandInfo"
_PARAMETER = "com/sun/management/internal/DiagnosticCommandArgumentInfo"
_TEXTS = "Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;"


@natives.method("getDiagnosticCommands()[Ljava/lang/String;")
def names(vm: Machine, this: JavaObject) -> JavaArray:
    return vm.objects.string_array(name for name, command in COMMANDS.items() if command.is_in_bean)


@natives.method(f"getDiagnosticCommandInfo([Ljava/lang/String;)[L{_COMMAND};")
def describe(vm: Machine, this: JavaObject, wanted: JavaArray) -> JavaArray:
    return vm.objects.array_of(_COMMAND, [_describe_command(vm, COMMANDS[text_of(name)]) for name in wanted.data])


def _describe_command(vm: Machine, command: Command) -> JavaObject:
    positional = [each for each in command.parameters if not each.is_option]
    described = [_describe_parameter(vm, each, positional) for each in command.parameters]
    array = vm.objects.array_of("java/lang/Object", described)
    parameters = vm.calls.static("java/util/Arrays", "asList([Ljava/lang/Object;)Ljava/util/List;", array)
    texts: list[Any] = [vm.strings.new(each) for each in (command.name, command.summary, command.impact)]
    if vm.release.commands_name_permissions:
        return vm.objects.new(
            _COMMAND, f"({_TEXTS}{_TEXTS}ZLjava/util/List;)V", *texts, None, None, None, 1, parameters
        )
    return vm.objects.new(_COMMAND, f"({_TEXTS}ZLjava/util/List;)V", *texts, 1, parameters)


def _describe_parameter(vm: Machine, parameter: Parameter, positional: list[Parameter]) -> JavaObject:
    texts = map(vm.strings.new, (parameter.name, parameter.summary, parameter.kind))
    position = -1 if parameter.is_option else positional.index(parameter)
    facts = parameter.is_mandatory, parameter.is_option, False, position
    return vm.objects.new(_PARAMETER, f"({_TEXTS}Ljava/lang/String;ZZZI)V", *texts, None, *facts)


@natives.method("executeDiagnosticCommand(Ljava/lang/String;)Ljava/lang/String;")
def run(vm: Machine, this: JavaObject, line: str) -> str:
    try:
        return execute(vm, line, for_bean=True)
    except CommandError as error:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", str(error)) from None

"""Calls: which method a call reaches, and whether that method is inlined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.members import Method
from pyjava.vm.classes.selection import plainly_selected
from pyjava.vm.execution.machine_forms import AsInstructions, AsRoutine, MachineForm, machine_form_of
from pyjava.vm.ir.names import ATTRIBUTE_USES
from pyjava.vm.tier2.compile.analysis import NotCompilable
from pyjava.vm.tier2.compile.frame import Join
from pyjava.vm.tier2.compile.intrinsics import INSTRUCTIONS
from pyjava.vm.tier2.compile.linked_access import has_type
from pyjava.vm.tier2.compile.operands import operands_for
from pyjava.vm.tier2.compile.values import NOTHING, Value
from pyjava.vm.tier2.runtime.handles import call_site_link
from pyjava.vm.tier2.runtime.routines import UNLIKELY
from pyjava.vm.tier2.runtime.selectors import Selector, is_final

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.ir.nodes import Call, Node
    from pyjava.vm.tier2.compile.unit_scope import UnitScope
    from pyjava.vm.tier2.runtime.records import MethodRecord

# Sizes are bytes of bytecode.
_TRIVIAL_SIZE = 12  # no larger than the call that it replaces
_SMALL_SIZE, _SMALL_BUDGET = 35, 150
_LOOP_SIZE, _LOOP_BUDGET = 100, 700
_MAX_DEPTH = 7
_MAX_SUBTYPES = 50  # of a type whose receivers are worth looking through
_MAX_GUARDS = 2


def call(scope: UnitScope, node: Call, *values: Value) -> Value:
    callee, arguments = scope.resolved.callees[node], list(values)
    if node.use in ATTRIBUTE_USES:
        scope.check_null(arguments[0], node)
    if isinstance(callee, Method):
        return _call_method(scope, node, callee, arguments)
    if isinstance(callee, Selector):
        return _call_virtually(scope, node, callee, arguments)
    link = call_site_link(scope.frame.methods, callee, "".join([each.kind for each in arguments]), node.kind)
    return _call_link(scope, node, scope.frame.link(link), arguments)


def _call_link(scope: UnitScope, node: Node, link: str, arguments: list[Value]) -> Value:
    frame = scope.frame
    held = [frame.hold(each) for each in arguments]
    frame.set_site(scope.site(node))
    return frame.call(link, held, node.kind, scope.handler)


def _call_method(scope: UnitScope, node: Node, method: Method, arguments: list[Value]) -> Value:
    frame = scope.frame
    record = frame.methods.record_of(method)
    form = machine_form_of(method)
    if not isinstance(form, AsInstructions) and not _is_worth_inlining(scope, record):
        return _call_link(scope, node, frame.link(record.link), arguments)
    if not form or not method.owner.vm.execution.expects_redefinition:
        return _fold(scope, node, record, form, arguments)
    # A frame that is running when the intrinsic steps aside must call the new code.
    out, join, checked, flag = scope.out, Join(frame, node.kind), set(frame.non_null), frame.unit.is_stale
    stale = out.name("stale")
    is_stale = out.compute(f"load i64, ptr {out.symbol(flag, flag.buffer_info()[0])}")
    out.leave_if(out.compute(f"icmp ne i64 {is_stale}, 0"), stale, UNLIKELY)
    result = _fold(scope, node, record, form, arguments)
    join.arrive(Value(result.kind, result.text, result.life))
    out.start(stale)
    frame.non_null = checked
    join.arrive(frame.hold(_call_link(scope, node, frame.link(record.link), arguments)))
    return join.merge()


def _fold(
    scope: UnitScope, node: Node, callee: MethodRecord, form: MachineForm | None, arguments: list[Value]
) -> Value:
    if not isinstance(form, AsInstructions):
        return scope.inline(callee, arguments, node)
    scope.frame.inlined.append(callee)
    result = INSTRUCTIONS[form.name](scope.out, *arguments)
    return Value(node.kind, result) if result else NOTHING


def _call_virtually(scope: UnitScope, node: Node, selector: Selector, arguments: list[Value]) -> Value:
    out, frame, method = scope.out, scope.frame, selector.method
    receiver = arguments[0]
    if receiver.klass and (selected := plainly_selected(receiver.klass, selector.through, method)):
        return _call_method(scope, node, selected, arguments)
    join = Join(frame, node.kind)
    checked = set(frame.non_null)
    if is_final(method) and _outlives(selector.through, frame.unit.record.method.owner):
        direct, other = out.name("direct"), out.name("other")
        fits = out.call("is_instance", receiver.text, out.symbol(selector.through))
        out.emit(f"br i1 {fits}, label %{direct}, label %{other}")
        out.start(direct)
        result = _call_method(scope, node, method, arguments)
        join.arrive(Value(result.kind, result.text, result.life))
        out.start(other)  # where the call fails
        frame.non_null = set(checked)
    for klass, target in () if is_final(method) else _likely_targets(scope, selector):
        inlined, other = out.name("guarded"), out.name("other")
        out.emit(f"br i1 {has_type(out, receiver, klass)}, label %{inlined}, label %{other}")
        out.start(inlined)
        exact = Value("A", receiver.text, receiver.life, klass)
        result = scope.inline(target, [exact, *arguments[1:]], node)
        join.arrive(Value(result.kind, result.text, result.life))
        out.start(other)
        frame.non_null = set(checked)
    result = _call_link(scope, node, out.call("select", receiver.text, frame.link(selector.link)), arguments)
    if not join.arrivals:
        return result
    join.arrive(frame.hold(result))
    return join.merge()


def _likely_targets(scope: UnitScope, selector: Selector) -> list[tuple[JavaClass, MethodRecord]]:
    """The classes that this method has been called on so far, if they are few, where their methods can be inlined."""
    through = selector.through
    with through.vm.classes.lock:
        subtypes = through.instantiated_subtypes
        if not scope.frame.may_inline or not subtypes or len(subtypes) > _MAX_SUBTYPES:
            return []
        receivers = list(filter(selector.has_met, subtypes))
    targets = []
    for klass in sorted(receivers, key=lambda each: each.name) if len(receivers) <= _MAX_GUARDS else ():
        selected = plainly_selected(klass, through, selector.method)
        if selected and _outlives(klass, scope.frame.unit.record.method.owner):
            record = scope.frame.methods.record_of(selected)
            if _is_worth_inlining(scope, record):
                targets.append((klass, record))
    return targets


def _outlives(klass: JavaClass, other: JavaClass) -> bool:
    """Whether code of `other` may refer to `klass` without keeping it from being unloaded."""
    is_weak = klass.is_hidden and "$$Lambda" not in klass.name
    return not is_weak and (klass.loader.is_builtin or klass.loader is other.loader)


def _is_worth_inlining(scope: UnitScope, callee: MethodRecord) -> bool:
    frame, method = scope.frame, callee.method
    if not frame.may_inline or callee.refusal or len(scope.outer) >= _MAX_DEPTH:
        return False
    if isinstance(machine_form_of(method), AsRoutine):
        return False
    size, budget = (_LOOP_SIZE, _LOOP_BUDGET) if scope.is_in_loop else (_SMALL_SIZE, _SMALL_BUDGET)
    if callee.size > _TRIVIAL_SIZE and (callee.size > size or frame.inlined_size + callee.size > budget):
        return False
    if callee is scope.record or any(body is callee.body for body, _ in scope.outer):
        return False
    if method.owner.vm.execution.expects_redefinition and not method.owner.loader.is_privileged:
        return False  # a running frame could go on with the old code until its next loop
    try:
        entry = frame.analyses.of(callee).blocks[0]
    except NotCompilable:
        return False
    return operands_for(frame.methods, callee, frame.unit.record.method).of_block(entry) is not None

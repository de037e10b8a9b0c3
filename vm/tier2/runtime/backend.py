"""From LLVM text to a linked image. Importing this loads LLVM."""

from __future__ import annotations

from functools import cache
from typing import Any

from llvmlite import binding as llvm

from pyjava.vm.host.address_space import room_for_library
from pyjava.vm.tier2.runtime.efforts import THOROUGH
from pyjava.vm.tier2.runtime.images import Linked
from pyjava.vm.tier2.runtime.linker import link

_BYTES_PER_CHARACTER = 200  # of text, that LLVM may need while it compiles: about three times what large modules take
_HASTY_OPTIONS = (
    "-fast-isel", "-regalloc=basic", "-enable-misched=false", "-enable-shrink-wrap=false", "-disable-cgp",
    "-disable-lsr", "-disable-machine-cse", "-disable-machine-licm", "-disable-postra-machine-licm",
    "-disable-machine-sink", "-disable-postra-machine-sink", "-disable-tail-duplicate", "-disable-early-taildup",
    "-disable-copyprop", "-disable-peephole", "-disable-constant-hoisting", "-disable-ssc",
)  # fmt: skip


def favour_compile_time() -> None:
    """For the whole process. Code is then made in a third of the time, and is a fifth larger."""
    for option in _HASTY_OPTIONS:
        llvm.set_option("", option)


@cache
def _machine(effort: int, is_portable: bool) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = ("", "") if is_portable else (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    return llvm.Target.from_default_triple().create_target_machine(*processor, effort, reloc="pic", codemodel="small")


def compile_module(text: str, effort: int, is_portable: bool) -> Linked:
    """Portable code runs on every processor of this architecture, and other code needs the features of this one."""
    with room_for_library(len(text) * _BYTES_PER_CHARACTER):
        return link(_emit(text, effort, _machine(effort, is_portable)))


def _emit(text: str, effort: int, machine: Any) -> bytes:
    heading = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
    with llvm.create_context() as context, llvm.parse_assembly(heading + text, context) as module:
        module.verify()  # the passes crash on a malformed module, or miscompile it
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.slp_vectorization = False
        with options, llvm.create_pass_builder(machine, options) as builder, _passes(builder, effort) as passes:
            passes.run(module, builder)
        return machine.emit_object(module)  # type: ignore[no-any-return]


def _passes(builder: Any, effort: int) -> Any:
    if effort == THOROUGH:
        return builder.getModulePassManager()
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    return passes

"""From LLVM text to machine code in this process. Importing this loads LLVM."""

from __future__ import annotations

from functools import cache
from itertools import count
from pathlib import Path
from typing import Any
from zlib import crc32

from llvmlite import binding as llvm

from pyjava.vm.host.address_space import room_for_library
from pyjava.vm.host.collector import drop_unshared

QUICK, PLAIN, THOROUGH = range(3)  # how much effort goes into a module

_BYTES_PER_CHARACTER = 200  # of text, that LLVM may need while it compiles: about three times what large modules take
_LOADS_BETWEEN_SWEEPS = 64

_library_numbers = count()
# Kept here so that none is freed by a thread that happens to drop it, which might be interrupted or out of memory.
_libraries: dict[int, Any] = {}


@cache
def host() -> tuple[str, str]:
    """The processor that code is made for, and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def version() -> str:
    """All that object code depends on besides its text, this file's choice of passes included."""
    with room_for_library(0):
        return " ".join([str(llvm.llvm_version_info), *host(), str(crc32(Path(__file__).read_bytes()))])


def _new_machine(level: int) -> Any:
    processor, features = host()
    target = llvm.Target.from_default_triple()
    return target.create_target_machine(processor, features, level, reloc="pic", codemodel="small")


@cache
def _machine(effort: int) -> Any:
    return _new_machine((0, 1, 2)[effort])


@cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(_new_machine(0), use_jit_link=True)


def object_code(text: str, effort: int) -> bytes:
    with room_for_library(len(text) * _BYTES_PER_CHARACTER):
        return _emit(text, effort)


def _emit(text: str, effort: int) -> bytes:
    machine = _machine(effort)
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


def load(code: bytes, imports: dict[str, int], exports: list[str]) -> Any:
    """Link object code. The result gives the address of each export, and the code lasts as long as it does."""
    builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
    for name, address in imports.items():
        builder.import_symbol(name, address)
    for name in exports:
        builder.export_symbol(name)
    with room_for_library(len(code)):
        number = next(_library_numbers)
        if number % _LOADS_BETWEEN_SWEEPS == 0:
            drop_unshared(_libraries, ())
        library = _libraries[number] = builder.link(_linker(), f"library{number}")
        return library

"""The text of the answer about the run-time areas."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.drawing import Part, columns, facts, folded, heading
from pyjava.diagnostics.explain.occasions import error_facts, occasion_text
from pyjava.diagnostics.explain.wording import size_text
from pyjava.vm.host.stack import BYTES_PER_FRAME

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer

_SHOWN_THREADS, _SHOWN_LAYOUTS = 12, 10  # the JSON form has all
_COUNTS = ("collections", "classes", "loaders", "unloaded_classes", "strings", "buffers", "blocks")


def draw(answer: Answer) -> Iterator[Part]:
    if not answer["error"]:
        yield from _draw_layouts(answer)
    yield heading(f"Run-time areas {occasion_text(answer)}", "bold red" if answer["fault"] else "bold")
    resident, limit = (size_text(answer["process"][each]) for each in ("resident_bytes", "limit_bytes"))
    process = [f"{resident} resident, as the system measures it", f"an OutOfMemoryError also comes at about {limit}"]
    yield facts([*error_facts(answer), *map(_area_row, answer["areas"]), ("the process", process)])
    yield from _draw_threads(answer["threads"])
    if answer["error"] and answer["names"]:
        yield folded("")
        yield from _draw_layouts(answer)


def _area_row(area: Answer) -> tuple[str, list[str]]:
    used, limit, option = area["used_bytes"], area["limit_bytes"], area["option"]
    amount = "an uncounted part" if used is None else size_text(used)
    if limit is not None:
        amount += f" of {size_text(limit)} ({option})" + (f", {used / limit:.0%} full" if used and limit else "")
    elif option:
        amount += f", with no limit ({option})"
    counts = ", ".join(f"{name.replace('_', ' ')}: {area[name]:,}" for name in _COUNTS if name in area)
    section = f" (JVMS {area['section']})" if area["section"] else ""
    return area["area"] + section, [f"{amount}; {counts}", area["basis"]]


def _draw_threads(threads: list[Answer]) -> Iterator[Part]:
    yield heading("\nEach thread's stack (JVMS 2.5.2), native frames (2.5.6) and pc register (2.5.1)")
    deepest = threads if len(threads) <= _SHOWN_THREADS else sorted(threads, key=lambda each: -each["frames"])
    yield facts((f'"{each["name"]}"', [_stack_text(each), *_pc_lines(each)]) for each in deepest[:_SHOWN_THREADS])
    if len(threads) > _SHOWN_THREADS:
        yield folded(f"  and {len(threads) - _SHOWN_THREADS:,} more threads, none of them deeper")
    yield folded(
        f"  Frames are counted. Their limit is a model: one for each {BYTES_PER_FRAME} bytes of the stack's size"
        " (-Xss), less the few that the VM itself is using."
    )


def _stack_text(thread: Answer) -> str:
    limit = thread["limit_frames"]
    limit = f" of {limit:,} ({size_text(thread['stack_bytes'])})" if limit else ""
    return (
        f"frames: {thread['frames']:,}{limit}, native: {thread['native_frames']:,},"
        f" in machine code: {thread['machine_code_frames']:,}"
    )


def _pc_lines(thread: Answer) -> list[str]:
    last = thread["last_instruction"]
    lines = [f"{last['offset']} ({last['opcode']}) in {last['frame']}"] if last else []
    if thread["pc"] is not None:
        return [f"pc: {lines[0]}"]
    if not thread["current_method"]:
        return ["pc: undefined, since it runs no method"]
    return [
        f"pc: undefined, in native or intrinsic {thread['current_method']}",
        *(f"called at {each}" for each in lines),
    ]


def _draw_layouts(answer: Answer) -> Iterator[Part]:
    if answer["names"] and not answer["layouts"]:
        yield heading(f"No loaded class that can have instances matches {answer['names']}\n")
    for layout in answer["layouts"][:_SHOWN_LAYOUTS]:
        here, hotspot = layout["here"], layout["hotspot"]
        yield heading(f"An instance of {layout['class']}, of the loader {layout['loader']}")
        yield folded(
            f"Here it is a Python object of {here['bytes']} bytes. It counts as {layout['counted_bytes']} against -Xmx."
        )
        yield _parts_table(here["parts"], layout["class"])
        yield folded(
            f"  Every field is a pointer. A number other than -5 to 256 is an object too, usually of"
            f" {here['number_bytes']} bytes, and a hash or a monitor adds {here['monitor_bytes']}."
        )
        doubt = "" if hotspot["is_certain"] else " HotSpot may add more to this class than the model knows."
        yield folded(f"On 64-bit HotSpot {hotspot['release']} it would take {hotspot['bytes']} bytes.{doubt}")
        yield _parts_table(hotspot["parts"], layout["class"])
        yield folded(
            f"  This is a model of the defaults for a heap under 32 GB: {' '.join(hotspot['assumes'])},"
            " and no compact headers.\n"
        )
    if len(answer["layouts"]) > _SHOWN_LAYOUTS:
        yield folded(f"and {len(answer['layouts']) - _SHOWN_LAYOUTS:,} more classes\n")


def _parts_table(parts: list[Answer], class_name: str) -> Part:
    def text_of(part: Answer) -> str:
        if "type" not in part:
            return f"({': '.join(filter(None, (part['kind'], part['name'])))})"
        origin = f", of {part['declared_in']}" * (part["declared_in"] != class_name)
        return f"{part['type']} {part['name']}{origin}{' (added by HotSpot)' * (part['kind'] == 'injected')}"

    return columns(
        ["offset", "bytes", ""], [(each["offset"], each["bytes"], text_of(each)) for each in parts], numeric=2
    )

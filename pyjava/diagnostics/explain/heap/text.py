"""The text of the heap's answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.drawing import Part, columns, facts, folded, heading
from pyjava.diagnostics.explain.occasions import error_facts, occasion_text
from pyjava.diagnostics.explain.reachability import chain_rows
from pyjava.diagnostics.explain.wording import size_text

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer

_SHOWN_CLASSES = 8  # the JSON form has all
_NEARLY_ALL = 0.98
_LEAST_SHOWN = 128 << 10  # below which the class library's own tables would be the largest retainers


def draw(answer: Answer) -> Iterator[Part]:
    yield heading(f"The heap {occasion_text(answer)}", "bold red" if answer["fault"] else "bold")
    yield facts([*error_facts(answer), *_totals(answer)])
    if answer["names"] and answer["is_complete"]:
        yield from _draw_named(answer)
    retainers = [each for each in answer["retainers"] if each["bytes"] >= _LEAST_SHOWN]
    for retainer in retainers[: 1 if answer["names"] and not answer["error"] else None]:
        yield from _draw_retainer(retainer, answer["bytes"])
    if answer["is_complete"] and not retainers:
        yield heading(f"\nNo root retains as much as {size_text(_LEAST_SHOWN)}")
    if shown := answer["classes"][:_SHOWN_CLASSES]:
        yield heading("\nThe classes that take the most")
        copies = Counter(each["class"] for each in answer["classes"])
        rows = [
            (size_text(each["bytes"]), f"{each['instances']:,}", each["class"] + _whose(each, copies)) for each in shown
        ]
        yield columns(["size", "instances", "class"], rows, numeric=2)


def _whose(row: Answer, copies: Counter[str]) -> str:
    return f", of {row['loader']}" if copies[row["class"]] > 1 else ""


def _totals(answer: Answer) -> list[tuple[str, str | list[str] | None]]:
    total = f"{size_text(answer['bytes'])} in {answer['objects']:,} objects"
    limit = f"{size_text(answer['limit_bytes'])} (-Xmx)"
    if not answer["is_complete"]:
        advice = "There is not enough memory to search the heap for what holds it. Run it again with a smaller -Xmx."
        return [("in use", answer["objects"] and f"{total}, with garbage"), ("limit", limit), ("note", advice)]
    soft = answer["softly_reachable_bytes"]
    total += f", of which only soft references keep {size_text(soft)}" * (100 * soft >= answer["bytes"])
    return [("reachable", total), ("limit", limit), ("cause", answer["error"] and _cause(answer, answer["error"]))]


def _cause(answer: Answer, error: Answer) -> str | None:
    """Unless it is simply that the heap is full."""
    if "direct" in error["message"].lower():
        return "Direct memory is outside the heap. --explain=heap:java.nio.DirectByteBuffer shows what keeps it."
    if error["message"] == "Metaspace":
        return "Classes are outside the heap. --explain=loaders shows whose they are, and what keeps a named loader."
    if error["message"] != "Java heap space":
        return "That error is not about the heap's limit. --explain=memory shows the other areas."
    if error["requested_bytes"] > answer["bytes"]:
        return "That one array is larger than all that the heap holds."
    if not error["stack_is_unwound"] and 2 * (answer["bytes"] + error["requested_bytes"]) < answer["limit_bytes"]:
        return "The heap is well below its limit, but the process ran short: objects take more here than they count."
    return None


def _draw_retainer(retainer: Answer, total: int) -> Iterator[Part]:
    amount = f"{size_text(retainer['bytes'])} ({retainer['bytes'] / total:.0%})"
    is_shared = retainer["instances"] > 1
    if is_shared:
        subject = f"{retainer['instances']:,} instances of {retainer['class']} that several roots share, such as"
    else:
        subject = f"one {retainer['class']}"
    yield heading(f"\n{amount} is retained by {subject}")
    for position, place in enumerate(retainer["accumulations"]):
        yield from [folded("  and")] * bool(position)
        holds = [_share_text(each, "in") for each in place["holds"]]
        under = [_share_text(each, "under") for each in place["under"] if each not in place["holds"]]
        links = place["linked_by"] and [*place["linked_by"], "and so on, in a linked chain"]
        amount = size_text(place["bytes"]) * (place["bytes"] < _NEARLY_ALL * retainer["bytes"])
        yield facts(
            [*chain_rows(place["chain"]), ("then", links), ("retains", amount), ("mostly", holds), ("that is", under)]
        )
    if retainer["other_chain"]:
        yield folded(f"  That {retainer['class']} is also reached from")
        yield facts(chain_rows(retainer["other_chain"]))
    if retainer["also_held_by"]:
        yield folded("  These lead to it too, or to a part of it")
        yield facts(("root", each) for each in retainer["also_held_by"])


def _share_text(row: Answer, word: str) -> str:
    return f"{size_text(row['bytes'])} {word} {row['instances']:,} {row['class']}"


def _draw_named(answer: Answer) -> Iterator[Part]:
    if not answer["named"]:
        yield heading(f"\nNo reachable object is of a class that matches {answer['names']}")
    copies = Counter(each["class"] for each in answer["classes"])
    for each in answer["named"]:
        count = f"{each['instances']:,} instance{'s' * (each['instances'] > 1)}"
        yield heading(f"\n{each['class']}{_whose(each, copies)}: {count}, {size_text(each['bytes'])}")
        for keeper in each["kept_by"]:
            yield folded(
                "  1 is kept by"
                if keeper["instances"] == 1
                else f"  {keeper['instances']:,} are kept by one root, as in"
            )
            yield facts(chain_rows(keeper["chain"]))
        if others := each["instances"] - sum(keeper["instances"] for keeper in each["kept_by"]):
            yield folded(f"  Other roots keep {others:,} more")

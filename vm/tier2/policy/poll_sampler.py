"""Finding the methods that are hot in baseline code. Each poll is a sample, taken by the thread itself."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.vm.tier2.baseline.parts import NO_SITE, SEEN_BEFORE
from pyjava.vm.tier2.baseline.tables import Sites
from pyjava.vm.tier2.policy.sampler import WORTH_BESIDE_BASELINE, Sampler
from pyjava.vm.tier2.runtime.polling import TICK

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.environment import Runtime
    from pyjava.vm.tier2.runtime.records import MethodRecord

Request = tuple["MethodRecord", int | None]  # with the offset of a loop, or None for the whole method

_SAMPLE = TICK / 1e6  # seconds
_SHARES = (1.0, 0.5)  # of the method that polls, and of its caller, which may be worth inlining it


def sample_poll(runtime: Runtime, sampler: Sampler, requests: dict[Request, None]) -> int:
    """Asks for what is hot. Gives the address of a trap that the polling loop is to take, or 0."""
    sampler.machine_seconds += _SAMPLE
    listed = runtime.sites_and_keys(get_ident(), len(_SHARES))
    for sites, key, share in zip(listed[::2], listed[1::2], _SHARES, strict=False):
        if not isinstance(sites, Sites) or key == NO_SITE:
            continue
        body, offset = sites.frame_at(key)
        record: MethodRecord = body.method.record
        if record.body is not body or record.refusal:
            continue
        is_in_long_loop = share == _SHARES[0] and key >= SEEN_BEFORE
        if is_in_long_loop and (unit := record.loop_units.get(offset)):
            return unit.way_in.address
        record.seconds += share * _SAMPLE
        if record.seconds >= max(sampler.worth_optimising, WORTH_BESIDE_BASELINE):
            record.seconds /= 2  # it will ask again only if it stays hot
            if is_in_long_loop:
                requests[record, offset] = None
            elif not record.unit:
                requests[record, None] = None
    return 0

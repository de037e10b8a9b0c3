"""Spread Java work over processes: python digests.py fork|spawn|dask"""

import multiprocessing
import sys
from functools import cache

import pyjava

TEXTS = [f"document {number}" for number in range(8)]


@cache
def java() -> pyjava.VM:
    """One VM for each process. A forked child finds its parent's here, already started."""
    return pyjava.VM()


def name_based_id(text: str) -> str:
    return str(java().load_class("java.util.UUID").nameUUIDFromBytes(text.encode()))


def with_multiprocessing(method: str) -> list[str]:
    java().start()
    with multiprocessing.get_context(method).Pool(2) as pool:
        return pool.map(name_based_id, TEXTS)


def with_dask() -> list[str]:
    from dask.distributed import Client

    # Workers import the function by its module's name. One from `__main__` would be sent by value, without its cache.
    from digests import name_based_id

    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        return client.gather(client.map(name_based_id, TEXTS))


if __name__ == "__main__":
    print(*(with_dask() if sys.argv[1] == "dask" else with_multiprocessing(sys.argv[1])), sep="\n")

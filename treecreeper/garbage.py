"""Trees are many small objects without cycles, so at Python's usual pace most garbage collections are in vain."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """For a process that is ours."""
    gc.set_threshold(100_000, 20, 20)


@contextmanager
def without_collection() -> Iterator[None]:
    """For a step inside someone else's."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

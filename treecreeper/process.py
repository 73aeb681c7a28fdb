"""Settings for a whole process. Only our own command and workers apply them, never the library."""

import gc
import os

# torch reads these when it is first imported.
_ENVIRONMENT = {
    # Huge pages spare torch a page fault for every 4 kB of each new tensor: a fifth of a training step.
    "THP_MEM_ALLOC_ENABLE": "1",
    # oneDNN keeps a kernel for every batch shape that it has seen, which otherwise grows to gigabytes.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "512",
    "LRU_CACHE_CAPACITY": "64",
}


def tune_own_process() -> None:
    # Trees are many small objects without cycles, so at Python's usual pace most collections are in vain.
    gc.set_threshold(100_000, 20, 20)
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def tune_for_parsing() -> None:
    """For a process that parses many posts, and answers no request that a long collection could hold up."""
    tune_own_process()
    # More than a chunk's trees, which are freed before any collection has had to look at them.
    gc.set_threshold(500_000, 20, 20)

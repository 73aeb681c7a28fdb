"""What torch can do on this machine.

Importing torch takes seconds and hundreds of megabytes. A process that has no other use for it, such as the web
server, asks a process of its own.
"""

import json
import subprocess
import sys
import threading
import time
from functools import cache
from typing import NamedTuple

_PRODUCT, _TIMINGS = (400, 768, 3072), 5
_LONGEST_WAIT_SECONDS = 120
_asking = threading.Lock()


class Machine(NamedTuple):
    has_cuda: bool
    has_bfloat16: bool
    threads: int
    # In a plain matrix product.
    operations_a_second: float


@cache
def _operations_a_second() -> float:
    import torch

    from treecreeper.parser import hardware

    rows, inner, columns = _PRODUCT
    left = torch.ones(rows, inner, device=hardware.device(), dtype=hardware.precision())
    right = left.new_ones(inner, columns)
    timings = []
    for _ in range(_TIMINGS):
        start = time.perf_counter()
        # Reading a number waits for a GPU.
        (left @ right)[0, 0].item()
        timings.append(time.perf_counter() - start)
    return 2 * rows * inner * columns / min(timings)


def _measured_here() -> Machine:
    import torch

    from treecreeper.parser import hardware

    has_cuda, has_bfloat16 = hardware.device().type == "cuda", hardware.precision() == torch.bfloat16
    return Machine(has_cuda, has_bfloat16, torch.get_num_threads(), _operations_a_second())


@cache
def _answer() -> Machine | None:
    # -P keeps the working folder's files from being taken for modules.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(command, capture_output=True, check=True, timeout=_LONGEST_WAIT_SECONDS)
        return Machine(*json.loads(child.stdout))
    except (OSError, subprocess.SubprocessError, ValueError):
        return None


def _measured_apart() -> Machine | None:
    with _asking:
        return None if "torch" in sys.modules else _answer()


def measure() -> Machine:
    """Where the other process fails, this one tries, and so raises an error that names the cause."""
    return _measured_apart() or _measured_here()


def measure_ahead() -> None:
    """So that a later `measure` need not wait."""
    threading.Thread(target=_measured_apart, daemon=True).start()


if __name__ == "__main__":
    json.dump(_measured_here(), sys.stdout)

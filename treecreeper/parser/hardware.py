"""Where networks run, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def precision() -> torch.dtype:
    """bfloat16 where the processor computes in it. Emulated, it is slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.get_device_capability() >= (8, 0)
    else:
        # An older torch cannot tell, and gets float32.
        native = hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """A small network gains nothing from threads, and on busy cores they make it fifty times as slow."""
    usual = torch.get_num_threads()
    if not count or count == usual:
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)

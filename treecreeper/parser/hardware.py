"""Where networks run, and in which precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import nn

from treecreeper.errors import UserError


def _trains_on(place: torch.device) -> bool:
    """On Apple's GPU, an older torch or macOS lacks some of the layers."""
    try:
        # Making the layers draws random numbers, which must not change a seeded run.
        with torch.random.fork_rng([]), torch.inference_mode(False), torch.enable_grad():
            table, layer = nn.EmbeddingBag(2, 2, mode="sum").to(place), nn.LSTM(2, 2, bidirectional=True).to(place)
            ids = torch.zeros(2, 2, dtype=torch.int32, device=place)
            layer(table(ids, per_sample_weights=torch.ones(2, 2, device=place)))[0].sum().backward()
    except (RuntimeError, TypeError):
        return False
    return True


@cache
def device() -> torch.device:
    """The one that `TREECREEPER_DEVICE` names, or else a GPU where there is one."""
    is_present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if named := os.environ.get("TREECREEPER_DEVICE"):
        if not is_present.get(named):
            present = " or ".join(name for name, is_here in is_present.items() if is_here)
            raise UserError(f"TREECREEPER_DEVICE is {named!r}. On this machine it can be {present}.")
        return torch.device(named)
    if is_present["cuda"]:
        return torch.device("cuda")
    return torch.device("mps" if is_present["mps"] and _trains_on(torch.device("mps")) else "cpu")


@cache
def precision() -> torch.dtype:
    """bfloat16 where the processor computes in it. Emulated, it is slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.get_device_capability() >= (8, 0)
    elif device().type == "mps":
        native = False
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

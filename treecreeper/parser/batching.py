"""Batches of inputs that have the same size, so that recurrent layers need no padding."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
_ROW_STEP = 16


def batches(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group the indices of equal sizes, into even batches of about `budget` units or fewer."""
    by_size = defaultdict(list)
    for index, size in enumerate(sizes):
        by_size[size].append(index)
    for size, indices in by_size.items():
        count = min(len(indices), math.ceil(len(indices) * size / budget))
        yield from (indices[part::count] for part in range(count))


def round_up(size: int, step: int) -> int:
    """One of a few sizes, at most four for each doubling. Each new shape costs torch a millisecond to compile."""
    step = max(step, 1 << max(0, size.bit_length() - 3))
    return math.ceil(size / step) * step


def padded(indices: Indices) -> Indices:
    """The indices, and then repeats of them up to a round number."""
    return np.resize(indices, round_up(len(indices), _ROW_STEP))

"""Batches of inputs that have the same size, so that recurrent layers need no padding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence


def batches(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group the indices of equal sizes, into even batches of about `budget` units or fewer."""
    by_size = defaultdict(list)
    for index, size in enumerate(sizes):
        by_size[size].append(index)
    for size, indices in by_size.items():
        count = min(len(indices), -(-len(indices) * size // budget))
        yield from (indices[part::count] for part in range(count))

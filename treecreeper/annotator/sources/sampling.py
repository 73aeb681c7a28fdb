"""Chooses among posts by lot."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Sample(Generic[Item]):
    """The items with the lowest lots. A lot depends on the seed and the item's key alone, so order does not matter."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.seed, self.seen = size, str(seed).encode(), 0
        self.highest_first: list[tuple[int, int, Item]] = []
        self.lots: set[int] = set()

    def draw(self, items: Iterable[tuple[str, Item]], is_wanted: Callable[[Item], bool]) -> None:
        """Of items with one key the first counts. `is_wanted` may be slow: few items get that far."""
        heap = self.highest_first
        for key, item in items:
            self.seen += 1
            lot = int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8, key=self.seed).digest())
            if lot not in self.lots and (len(heap) < self.size or lot < -heap[0][0]) and is_wanted(item):
                self.lots.add(lot)
                heapq.heappush(heap, (-lot, self.seen, item))
                if len(heap) > self.size:
                    self.lots.remove(-heapq.heappop(heap)[0])

    def __iter__(self) -> Iterator[Item]:
        """In the order in which they came."""
        return (item for *_, item in sorted(self.highest_first, key=lambda entry: entry[1]))

"""Chooses among posts: by language, and by lot."""

import hashlib
import heapq
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.pseudonyms import without_addresses

Item = TypeVar("Item")
_NOT_LANGUAGE = re.compile(r"^RT\b|#\w+")
_UNDETERMINED = ("", "und", "unknown")
# Twitter still uses these older codes.
_RENAMED = {"in": "id", "iw": "he"}


def language_of(post: Post) -> str:
    """The platform's label where there is one. It has seen more than the text."""
    if (label := str(post.language or "").strip().lower().replace("_", "-").partition("-")[0]) not in _UNDETERMINED:
        return _RENAMED.get(label, label)
    import py3langid

    words = _NOT_LANGUAGE.sub("", without_addresses(post.text))
    return str(py3langid.classify(words)[0]) if any(map(str.isalpha, words)) else "und"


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

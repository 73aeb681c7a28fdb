"""An n-gram language model with interpolated Kneser-Ney smoothing, over words or any other symbols."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

# Stands before and after each sequence.
EDGE = ""
Context = tuple[str, ...]
_DISCOUNT = 0.8


class NgramModel:
    def __init__(self, sequences: Iterable[Sequence[str]], order: int) -> None:
        self.start: Context = (EDGE,) * (order - 1)
        level = Counter[Context]()
        for sequence in sequences:
            padded = (*self.start, *sequence, EDGE)
            level.update(zip(*(padded[skip:] for skip in range(order)), strict=False))
        self._counts: dict[Context, dict[str, int]] = {}
        for _ in range(order):
            for gram, count in level.items():
                self._counts.setdefault(gram[:-1], {})[gram[-1]] = count
            # A shorter n-gram counts the different symbols that come before it.
            level = Counter(gram[1:] for gram in level)
        self._totals = {context: sum(following.values()) for context, following in self._counts.items()}
        self._uniform = 1 / (len(self._counts.get((), ())) + 1)

    def probability(self, context: Context, symbol: str, prior: float | None = None) -> float:
        """`prior` is the symbol's probability before any counting; by default all symbols are alike."""
        found = self._uniform if prior is None else prior
        for start in range(len(context), -1, -1):
            if not (following := self._counts.get(recent := context[start:])):
                break
            seen = following[symbol] - _DISCOUNT if symbol in following else 0
            found = (seen + _DISCOUNT * len(following) * found) / self._totals[recent]
        return found

    def follow(self, context: Context, symbols: Iterable[str]) -> tuple[float, Context]:
        """The log probability of the symbols, and the context after them."""
        total = 0.0
        for symbol in symbols:
            total += math.log(self.probability(context, symbol))
            context = (*context, symbol)[-len(self.start) :]
        return total, context

    def score(self, sequence: Sequence[str]) -> float:
        """The log probability of a whole sequence."""
        return self.follow(self.start, [*sequence, EDGE])[0]

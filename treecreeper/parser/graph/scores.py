"""What decoding asks of a network, whichever library runs it."""

from collections.abc import Collection
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

IMPOSSIBLE = -1e4
Logits = NDArray[np.float32]


class Scores(Protocol):
    """The logits for one batch, in the shapes of `Heads`."""

    lengths: list[int]
    # Those that `tags` has.
    columns: Collection[str]

    def arcs(self) -> Logits: ...

    def relations(self, heads: NDArray[np.int64]) -> Logits: ...

    def tags(self, column: str) -> Logits: ...

    def only(self, rows: list[int]) -> "Scores":
        """For some of the batch's sentences."""

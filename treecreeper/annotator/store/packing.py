"""Long lists of row ids, stored in one cell."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_STORED_AS = "<i4"


def pack(numbers: Iterable[int]) -> bytes:
    return np.fromiter(numbers, _STORED_AS).tobytes()


def unpack(packed: bytes) -> NDArray[np.int32]:
    return np.frombuffer(packed, _STORED_AS)

"""The statistics of agreement: chance-corrected coefficients and bootstrap intervals."""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
REPLICATES = 1000
_DRAWS_AT_ONCE = 200_000


def cohen_kappa(agreed: float, left: NDArray[np.number], right: NDArray[np.number]) -> float | None:
    """From how often each annotator used each label. None where chance alone gives full agreement."""
    total = float(left.sum())
    chance = float(left @ right) / total**2 if total else 1
    return None if np.isclose(chance, 1) else (agreed / total - chance) / (1 - chance)


def krippendorff_alpha(agreed: float, margins: NDArray[np.number]) -> float | None:
    """For nominal labels. In `agreed`, each ordered pair of equal labels among a unit's m counts 1 / (m - 1)."""
    total = float(margins.sum())
    expected = total**2 - float(margins @ margins)
    return None if np.isclose(expected, 0) else 1 - (total - 1) * (total - agreed) / expected


def bootstrap(hits: Table, totals: Table) -> list[tuple[float, float] | None]:
    """95% intervals, in percent, of each column's hits over its totals. The rows, which are tweets, are resampled."""
    count, columns = hits.shape
    if count < 2:
        return [None] * columns
    chance, table = np.random.default_rng(0), np.hstack([hits, totals]).astype(np.float32)
    block, sums = max(1, _DRAWS_AT_ONCE // count), []
    for done in range(0, REPLICATES, block):
        size = min(block, REPLICATES - done)
        draws = chance.integers(count, size=(size, count), dtype=np.int32) + np.arange(size)[:, None] * count
        sums.append(np.bincount(draws.ravel(), minlength=size * count).reshape(size, count).astype(np.float32) @ table)
    samples = np.concatenate(sums)
    intervals: list[tuple[float, float] | None] = []
    for hit, total in zip(samples.T[:columns], samples.T[columns:], strict=True):
        shares = np.sort(100 * hit[total > 0] / total[total > 0]).tolist()
        tail = len(shares) // 40
        intervals.append((round(shares[tail], 2), round(shares[-1 - tail], 2)) if shares else None)
    return intervals

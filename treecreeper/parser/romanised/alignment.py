"""Learns from word pairs, by expectation maximisation, which characters each typed letter stands for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

# A unit is one typed letter followed by the characters that it stands for, which may be none.
Unit = str
_LONGEST, _ROUNDS, _SAMPLE = 3, 5, 3000
# Before any learning, a letter most likely stands for one character.
_START = (0.3, 1.0, 0.1, 0.01)
_UNSEEN = 1e-7
Arc = tuple[int, int, Unit]


def _lattice(typed: str, meant: str) -> list[Arc]:
    """The arcs between states, in an order in which they can be followed. A state is a place in both words."""
    width = len(meant) + 1
    return [
        (i * width + start, (i + 1) * width + end, letter + meant[start:end])
        for i, letter in enumerate(typed)
        for start in range(max(0, len(meant) - _LONGEST * (len(typed) - i)), min(width, _LONGEST * i + 1))
        for end in range(start, min(width, start + _LONGEST + 1))
    ]


def _expected(lattices: Sequence[list[Arc]], weights: Mapping[Unit, float]) -> dict[Unit, float]:
    counts = defaultdict[Unit, float](float)
    for arcs in lattices:
        last = arcs[-1][1]
        forward, backward = [1.0] + [0.0] * last, [0.0] * last + [1.0]
        for start, end, unit in arcs:
            forward[end] += forward[start] * weights[unit]
        for start, end, unit in reversed(arcs) if forward[last] else ():
            onward = weights[unit] * backward[end]
            backward[start] += onward
            counts[unit] += forward[start] * onward / forward[last]
    total = sum(counts.values())
    return defaultdict(float, {unit: count / total for unit, count in counts.items()})


def _best_path(arcs: list[Arc], weights: Mapping[Unit, float]) -> list[Unit]:
    state = arcs[-1][1]
    best, came_by, path = [1.0] + [-1.0] * state, [(0, "")] * (state + 1), []
    for start, end, unit in arcs:
        if (score := best[start] * (weights.get(unit, 0) + _UNSEEN ** len(unit))) > best[end] and score >= 0:
            best[end], came_by[end] = score, (start, unit)
    while state:
        state, unit = came_by[state]
        path.append(unit)
    return path[::-1]


def align(pairs: Sequence[tuple[str, str]]) -> list[list[Unit]]:
    """Each pair as units. One whose spelling is too long for its letters is left out."""
    possible = [(typed, meant) for typed, meant in pairs if len(meant) <= _LONGEST * len(typed)]
    sample = [_lattice(*pair) for pair in possible[:: len(possible) // _SAMPLE + 1]]
    weights = {unit: _START[len(unit) - 1] for arcs in sample for _, _, unit in arcs}
    for _ in range(_ROUNDS):
        weights = _expected(sample, weights)
    return [_best_path(_lattice(*pair), weights) for pair in possible]

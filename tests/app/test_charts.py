import math
from itertools import pairwise

import pytest
from matplotlib.figure import Figure

from treecreeper.app import charts


@pytest.fixture
def axes_of(monkeypatch):
    figures, save = [], Figure.savefig

    def keep(figure, *args, **kwargs):
        figures.append(figure)
        save(figure, *args, **kwargs)

    def draw(*chart):
        charts._drawn.cache_clear()
        charts.draw(*chart)
        return figures[-1].axes[0]

    monkeypatch.setattr(Figure, "savefig", keep)
    return draw


@pytest.mark.parametrize(
    ("kind", "count", "name"),
    [
        ("lines", 8, "epoch"),
        ("lines", 120, "epoch"),
        ("bars", 2, "Word types, with the case ignored"),
        ("bars", 6, "SOVWM"),
        ("bars", 18, "discourse:emo"),
        ("bars", 30, "nsubj:pass"),
    ],
)
def test_no_label_lies_over_the_next(axes_of, kind, count, name):
    series = {split: [1.0] * count for split in ("train", "dev", "a long name of an annotator")}
    axes = axes_of(kind, [f"{name} {number}" for number in range(count)], series, "words")
    labels = axes.get_xticklabels()
    assert len(labels) == count if kind == "bars" else len(labels) >= 4
    for one, other in pairwise(labels):
        first, second = one.get_window_extent(), other.get_window_extent()
        if angle := one.get_rotation():
            letters = one.get_fontsize() * axes.figure.dpi / 72
            assert (second.x1 - first.x1) * math.sin(math.radians(angle)) > letters
        else:
            assert first.x1 < second.x0


@pytest.mark.parametrize("scores", [[100.0], [2.0, 99.9], [0.0, 0.0]])
def test_a_percentage_stays_between_0_and_100(axes_of, scores):
    low, high = axes_of("lines", list("ab")[: len(scores)], {"LAS": scores}, "% on dev").get_ylim()
    assert 0 <= low <= min(scores) <= max(scores) <= high <= 100

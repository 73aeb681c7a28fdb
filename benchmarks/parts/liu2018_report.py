"""Writes the tables of liu2018.py as Markdown, and draws its alpha curve."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

# None is a figure that nobody measured, and a list has one for each seed.
Cell = str | float | list[float] | None


def _written(cell: Cell) -> str:
    if isinstance(cell, list) and len(cell) > 1:
        spread = f"{len(cell)} seeds, {min(cell):.1f} to {max(cell):.1f}"
        return f"{statistics.mean(cell):.1f} ± {statistics.stdev(cell):.1f} ({spread})"
    if isinstance(cell, list):
        return _written(cell[0])
    return "–" if cell is None else cell if isinstance(cell, str) else f"{cell:.1f}"


class Tables:
    """Each table is printed and saved as soon as it is known."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, ""

    def add(self, title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        lines = [f"| {' | '.join(map(_written, row))} |" for row in [header, ["---"] * len(header), *rows]]
        print(table := "\n".join([f"### {title}", "", *lines, ""]), flush=True)
        self.text += table + "\n"
        self.path.write_text(self.text, encoding="utf-8")


def draw_alpha_curve(measured: Mapping[float, list[float]], published: Mapping[float, float], path: Path) -> None:
    axes = (figure := Figure(layout="constrained")).subplots()
    spreads = [statistics.stdev(scores) if len(scores) > 1 else 0 for scores in measured.values()]
    means = [statistics.mean(scores) for scores in measured.values()]
    axes.errorbar(list(measured), means, spreads, marker="o", capsize=3, label="Treecreeper, dev")
    axes.plot(list(published), list(published.values()), "s", label="Liu et al. 2018, test")
    axes.set(xlabel="α", ylabel="LAS")
    axes.legend()
    figure.savefig(path)

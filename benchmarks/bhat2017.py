"""Repeats Bhat et al. 2017 on the Hindi data that is public. A run that was stopped goes on in its --folder."""

import tempfile
from pathlib import Path

from benchmarks.parts import bhat2017_aids, bhat2017_orders, bhat2017_parsers
from benchmarks.parts.bhat2017_data import Data
from benchmarks.parts.harness import CACHE, Figures, arguments

PARTS = ("orders", "romanised", "detector", "scrambled", "parsers", "curve")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--folder", type=Path, default=CACHE / "bhat2017", help="where the models are kept")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="some of the parts")
    parser.add_argument("--recipe", default="bhat2017")
    parser.add_argument("--words", type=int, default=1_000_000, help="how many words each parser is trained for")
    parser.add_argument("--aid-seed", type=int, default=1, help="for the aids; each seed needs a folder of its own")
    given, figures = parser.parse_args(), Figures()
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(Path(scratch) if given.quick else given.folder, given.quick, given.aid_seed)
        parsers = bhat2017_parsers.Parsers(data, given.recipe, 3000 if given.quick else given.words)
        if given.quick:
            print("A smoke run on a few sentences. Its figures mean nothing, and have no targets.")
        parts = {
            "orders": data.print_orders,
            "romanised": lambda: bhat2017_aids.measure_romanised(data, figures),
            "detector": lambda: bhat2017_aids.measure_detector(data, figures),
            "scrambled": lambda: bhat2017_orders.measure(data, figures),
            "parsers": lambda: parsers.measure(figures),
            "curve": parsers.print_curve,
        }
        for name in given.only:
            parts[name]()
    figures.exit()


if __name__ == "__main__":
    main()

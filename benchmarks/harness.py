"""What the benchmarks share: where the corpora are, and the table of figures beside their targets."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

CORPORA = Path(os.environ.get("TREECREEPER_CORPORA", Path(__file__).resolve().parents[2] / "shared" / "data"))
CACHE = user_cache_path("treecreeper") / "benchmarks"
TWEEBANK_TRAIN = "tweebank/en-ud-tweet-train.conllu"
TWEEBANK_DEV = "tweebank/en-ud-tweet-dev.conllu"
EWT_TRAIN = "ewt/en_ewt-ud-train.conllu"
RAW_TWEETS = ("raw-tweets/general.txt", "raw-tweets/emoji-task.txt")


def corpus(name: str) -> Path:
    if not (path := CORPORA / name).exists():
        sys.exit(f"{path} is missing. Set TREECREEPER_CORPORA; docs/contributing.md says where the corpora are.")
    return path


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a smaller version, in under a minute")
    return parser


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


class Figures:
    def __init__(self) -> None:
        self.missed = 0

    def add(self, name: str, value: float | None, *, least: float | None = None, most: float | None = None) -> None:
        if value is None:
            sys.exit(f"{name} could not be measured.")
        verdict = ""
        if least is not None or most is not None:
            met = (least is None or value >= least) and (most is None or value <= most)
            self.missed += not met
            target = f">= {least:,}" if least is not None else f"<= {most:,}"
            verdict = f"target {target:<10} {'met' if met else 'MISSED'}"
        print(f"{name:<68} {value:>12,.2f}  {verdict}", flush=True)

    def exit(self) -> None:
        sys.exit(f"{self.missed} missed." if self.missed else 0)

"""What the benchmarks share: where the corpora are, and the table of figures beside their targets."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

CHECKOUT = Path(__file__).resolve().parents[2]
CORPORA = Path(os.environ.get("TREECREEPER_CORPORA", CHECKOUT.parent / "shared" / "data"))
CACHE = user_cache_path("treecreeper") / "benchmarks"
TWEEBANK_TRAIN = "tweebank/en-ud-tweet-train.conllu"
TWEEBANK_DEV = "tweebank/en-ud-tweet-dev.conllu"
EWT_TRAIN = "ewt/en_ewt-ud-train.conllu"
TODAYS_EWT_TRAIN = "ewt/en_ewt-ud-train.r2.16.conllu"
TODAYS_EWT_DEV = "ewt/en_ewt-ud-dev.r2.16.conllu"
GUM_TRAIN = "gum/en_gum-ud-train.conllu"
GUM_DEV = "gum/en_gum-ud-dev.conllu"
RAW_TWEETS = ("raw-tweets/general.txt", "raw-tweets/emoji-task.txt")
# Runs a command and prints its peak memory. A child starts with its parent's peak, so this small process goes between.
_MEMORY_PROBE = """
import os, sys
child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(child, 0)
print("\\n", usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


def corpus(name: str) -> Path:
    if not (path := CORPORA / name).exists():
        sys.exit(f"{path} is missing. Set TREECREEPER_CORPORA; docs/contributing.md says where the corpora are.")
    return path


def raw_tweets() -> list[str]:
    return [
        line for name in RAW_TWEETS for line in corpus(name).read_text(encoding="utf-8").split("\n") if line.strip()
    ]


def command(*words: object, typed: str = "") -> tuple[float, float]:
    """Run `treecreeper`, and give its seconds and its peak memory in MB."""
    line = [sys.executable, "-S", "-c", _MEMORY_PROBE, sys.executable, "-m", "treecreeper", *map(str, words)]
    start = time.perf_counter()
    result = subprocess.run(line, input=typed.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    taken = time.perf_counter() - start
    if result.returncode:
        sys.exit(result.stderr.decode()[-2000:])
    peak_kilobytes = int(result.stderr.split()[-1])
    return taken, peak_kilobytes / 1024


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
            if not met:
                self.missed += 1
            target = f">= {least:,}" if least is not None else f"<= {most:,}"
            verdict = f"target {target:<10} {'met' if met else 'MISSED'}"
        print(f"{name:<68} {value:>12,.2f}  {verdict}", flush=True)

    def exit(self) -> None:
        sys.exit(f"{self.missed} missed." if self.missed else 0)

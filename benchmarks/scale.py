"""Times every page, API call and command in projects of 1,000, 100,000 and 1,000,000 tweets.

A tenth of each project has gold trees, and a hundredth has two annotators.
"""

import logging
import math

from benchmarks.parts.harness import Figures, arguments, command
from benchmarks.parts.request_timer import Steps
from benchmarks.parts.sample_projects import fresh_team
from benchmarks.parts.scale_commands import Commands
from benchmarks.parts.scale_requests import GROWING, Requests

# A request may take this many times the steps in the largest project that it takes in the one before.
_MOST_GROWTH = 1.5
_WORST_SHOWN = 12


def run(figures: Figures, size: int, *, all_commands: bool) -> Steps:
    print(f"{size:,} tweets", flush=True)
    with fresh_team() as (team, folder):
        commands = Commands(figures, team, folder, size)
        commands.build_project()
        if all_commands:
            commands.read_project()
        steps = Requests(figures, team, folder).run()
        if all_commands:
            commands.work_on_files()
            commands.give_out_work()
            commands.keep_in_git()
            commands.change_project()
            commands.require_all_timed()
        return steps


def growth(before: int, after: int) -> float:
    if not before:
        return math.inf if after else 1
    return after / before


def compare(figures: Figures, smaller: Steps, larger: Steps) -> None:
    growths = {name: growth(steps, larger[name]) for name, steps in smaller.items()}
    print(f"Of {len(growths)} everyday requests, those whose database steps grew most since the size before")
    for name in sorted(growths, key=growths.__getitem__, reverse=True)[:_WORST_SHOWN]:
        figures.add(f"  {name[:44]} ({smaller[name]:,} to {larger[name]:,})", growths[name], most=_MOST_GROWTH)
    print("These may grow, and are held to the time limit alone:", *GROWING, sep="\n  ")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000], help="growth is checked from two sizes up"
    )
    parser.add_argument("--requests-only", action="store_true", help="only the commands that build the project")
    options = parser.parse_args()
    figures = Figures()
    logging.disable(logging.WARNING)
    figures.add("--help, s", min(command("--help")[0] for _ in range(3)), most=0.3)
    sizes = sorted(options.sizes)[:1] if options.quick else sorted(options.sizes)
    steps = [run(figures, size, all_commands=not (options.quick or options.requests_only)) for size in sizes]
    if len(steps) > 1:
        compare(figures, steps[-2], steps[-1])
    figures.exit()


if __name__ == "__main__":
    main()

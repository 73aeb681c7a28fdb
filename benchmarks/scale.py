"""Times every page, API call and command in projects of 1,000, 100,000 and 1,000,000 tweets.

A tenth of each project has gold trees, and a hundredth has two annotators.
"""

import logging

from benchmarks.parts.harness import Figures, arguments, command
from benchmarks.parts.scale_commands import Commands
from benchmarks.parts.scale_requests import Requests, Work
from benchmarks.parts.sample_projects import fresh_team

# A page may do this much more work in the largest project than in the one before it.
MOST_GROWTH = 1.5


def run(figures: Figures, size: int, *, quick: bool) -> Work:
    print(f"{size:,} tweets", flush=True)
    with fresh_team() as (team, folder):
        commands, requests = Commands(figures, team, folder, size), Requests(figures, team)
        commands.fill()
        commands.read_and_release()
        requests.run()
        if not quick:
            commands.the_rest()
        return requests.work


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    options, figures = parser.parse_args(), Figures()
    logging.disable(logging.WARNING)
    figures.add("--help, s", min(command("--help")[0] for _ in range(3)), most=0.3)
    works = [run(figures, size, quick=options.quick) for size in options.sizes[: 1 if options.quick else None]]
    if len(works) > 1:
        growth = {name: works[-1][name] / steps for name, steps in works[-2].items()}
        print(f"The database's work for the {len(growth)} everyday requests, against that at the size before")
        for name in sorted(growth, key=growth.__getitem__, reverse=True)[:12]:
            figures.add(f"  {name[:64]}", growth[name], most=MOST_GROWTH)
    figures.exit()


if __name__ == "__main__":
    main()

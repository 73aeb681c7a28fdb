"""Importing and exporting by command, start-up included, and whether memory stays flat."""

from benchmarks.parts.harness import Figures, arguments, command
from benchmarks.parts.sample_projects import fresh_team, write_posts, write_trees


def main() -> None:
    size = 10_000 if arguments(__doc__).parse_args().quick else 100_000
    figures = Figures()
    with fresh_team() as (_, folder):
        seconds, memory = command("import", "birds", write_posts(folder / "posts.txt", size))
        figures.add(f"import {size:,} raw tweets, s", seconds, most=20)
        figures.add("  peak memory, MB", memory)
        figures.add("import them again, s", command("import", "birds", folder / "posts.txt")[0])
    with fresh_team() as (_, folder):
        seconds, larger = command("import", "birds", write_posts(folder / "posts.txt", 3 * size))
        figures.add(f"import {3 * size:,} raw tweets, s", seconds)
        figures.add("  peak memory, as a multiple of the smaller import's", larger / memory, most=1.25)
        figures.add("draw 2,500 of them, s", command("import", "birds", folder / "posts.txt", "--sample", 2500)[0])
    with fresh_team() as (_, folder):
        figures.add(f"import {size:,} trees, s", command("import", "birds", write_trees(folder / "a.conllu", size))[0])
        figures.add("export them, s", command("export", "birds")[0], most=10)
        figures.add("export them file for file, s", command("export", "birds", "--out", folder / "out")[0], most=10)
        same = (folder / "out" / "a.conllu").read_bytes() == (folder / "a.conllu").read_bytes()
        figures.add("  files that came back byte for byte", same, least=1)
    figures.exit()


if __name__ == "__main__":
    main()

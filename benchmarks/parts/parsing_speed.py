"""How quickly the bundled models parse: beside spaCy, from the command line, and into a project.

Work on one core is counted in processor time, which other programs on the machine disturb least.
"""

import compileall
import multiprocessing
import os
import platform
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sqlalchemy import text

import treecreeper
from benchmarks.parts.harness import Figures, command, seconds
from benchmarks.parts.sample_projects import fresh_team
from testkit.support import Team
from treecreeper.process import tune_for_parsing

SCHEMES = ("tweebank", "ud")


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    return next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())


def _database_bytes(team: Team) -> int:
    team.db.commit()
    pages, size = (team.db.scalar(text(f"PRAGMA {name}")) for name in ("page_count", "page_size"))
    return pages * size


def _processor_seconds(*words: object, typed: str = "") -> float:
    before = os.times()
    command(*words, typed=typed)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def commands(figures: Figures, posts: list[str]) -> None:
    # As pip does when it installs a package.
    compileall.compile_dir(Path(treecreeper.__file__).parent, quiet=1)
    for scheme in SCHEMES:
        one_post = [command("parse", "--scheme", scheme, typed=post)[0] for post in posts[:5]]
        figures.add(f"{scheme}: one post from the command line, median, s", statistics.median(one_post), most=0.6)
    with fresh_team() as (team, _):
        team.load(posts)
        before = _database_bytes(team)
        parsing = _processor_seconds("parse", "--threads", 1, typed="\n".join(posts))
        preannotating = _processor_seconds("preannotate", team.project.name)
        figures.add("fast: time of preannotate as a multiple of parse's", preannotating / parsing, most=2)
        added = (_database_bytes(team) - before) / len(team.tweets)
        figures.add("fast: database that preannotate adds for a tweet, KB", added / 1000, most=4)


def _timed_run(parser: str, folder: Path | None, posts: list[str], scheme: str | None, cores: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["OMP_NUM_THREADS"] = str(cores)
    # Both parsers get the garbage collector's and torch's settings of `treecreeper parse`.
    tune_for_parsing()
    clock = time.process_time if cores == 1 else time.perf_counter
    if parser == "spacy":
        import spacy

        from benchmarks.parts.spacy_baseline import to_conllu

        nlp, start = spacy.load(folder), clock()
        written = [to_conllu(nlp, posts)]
    else:
        from treecreeper.parser import streaming

        model, start = treecreeper.load(folder, scheme), clock()
        written = list(streaming.run(model, streaming.write_posts, enumerate(posts, 1), cores))
    taken = clock() - start
    return sum(line.partition("\t")[0].isdigit() for blocks in written for line in blocks.split("\n")) / taken


def words_a_second(
    parser: str, folder: Path | None, posts: list[str], scheme: str | None = None, cores: int = 1
) -> float:
    """From raw text to CoNLL-U, in a new process and so with cold caches. Loading the model is not counted."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed_run, parser, folder, posts, scheme, cores).result()


def speed(figures: Figures, posts: list[str], spacy_model: Path) -> None:
    print(f"Processor: {processor()}.")
    theirs = words_a_second("spacy", spacy_model, posts)
    figures.add("spaCy: words a second on one core", theirs)
    for scheme in SCHEMES:
        ours = words_a_second("ours", None, posts, scheme)
        figures.add(f"{scheme}: words a second on one core", ours)
        figures.add(f"{scheme}: speed as a multiple of spaCy's", ours / theirs, least=6)
    model = treecreeper.load()
    times = [seconds(lambda post=post: next(model.parse([post]))) for post in posts[:500]]
    figures.add("fast: one tweet, median, ms", 1000 * statistics.median(times), most=5)

"""Accuracy, validity, calibration and speed of the bundled models, of spaCy and of `accurate` models, on dev data."""

import multiprocessing
import os
import platform
import statistics
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sqlalchemy import text

import treecreeper
from benchmarks.parts.harness import (
    TODAYS_EWT_DEV,
    TWEEBANK_DEV,
    TWEEBANK_TRAIN,
    Figures,
    arguments,
    command,
    corpus,
    raw_tweets,
    seconds,
)
from benchmarks.parts.sample_projects import fresh_team
from testkit.support import Team
from treecreeper.process import tune_own_process
from treecreeper.ud import conllu
from treecreeper.ud.conventions.validation import validate
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import Tree

TARGETS = {"fast": (99.0, 95.3, 85.0, 84.2), "accurate": (99.0, 96.0, 86.8, 86.0)}
# By the official scorer's names.
EWT_TARGETS = {
    "fast": {"LAS": 88.0, "UPOS": 96.5, "UFeats": 96.8, "Lemmas": 97.3},
    "accurate": {"LAS": 93.0, "UPOS": 97.8, "UFeats": 98.2, "Lemmas": 98.2},
}
_BINS = 10


def calibration_error(beliefs: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum(beliefs * _BINS, _BINS - 1).astype(int)
    return 100 * np.abs(np.bincount(bins, beliefs - right)).sum() / len(beliefs)


def errors_in_least_certain_fifth(beliefs: np.ndarray, right: np.ndarray) -> float:
    return 100 * (1 - right)[beliefs.argsort()[: len(right) // 5]].sum() / (1 - right).sum()


def accuracy(figures: Figures, name: str, gold: list[Tree], tokenized: Iterable[Tree], raw: Iterable[Tree]) -> None:
    """Score one parser's trees from gold tokens and from raw text."""
    given, own = score(gold, tokenized).percentages(), score(gold, raw).percentages()
    titles = "tokens F1", "UPOS, gold tokens", "LAS, gold tokens", "LAS from raw text"
    values = own["tokens"], given["upos"], given["las"], own["las"]
    for title, value, target in zip(titles, values, TARGETS.get(name, [None] * len(titles)), strict=True):
        figures.add(f"{name}: {title}", value, least=target)


def spacy_quality(figures: Figures, folder: Path, gold: list[Tree]) -> None:
    import spacy

    from benchmarks.parts.spacy_baseline import from_gold_tokens, to_conllu

    nlp = spacy.load(folder)
    written = from_gold_tokens(nlp, gold), to_conllu(nlp, (tree.text for tree in gold))
    name = "spaCy, barely trained" if folder.parent.name == "spacy-quick" else "spaCy"
    accuracy(figures, name, gold, *(conllu.read(blocks.split("\n")) for blocks in written))


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    return next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())


def quality(figures: Figures, name: str, folder: Path | None, gold: list[Tree]) -> None:
    from treecreeper.parser.training.evaluation import own_tokens

    model, trees = treecreeper.load(folder), [tree.without_annotation() for tree in gold]
    predicted = model.predictor.fill(trees, single_root=False, with_probabilities=True)
    accuracy(figures, name, gold, trees, model.annotate(own_tokens(model, gold)))
    rows = []
    # The temperatures were fitted on the other half.
    for right, tree, probabilities in list(zip(gold, trees, predicted, strict=True))[1::2]:
        for number, (wanted, word) in enumerate(zip(right.words, tree.words, strict=True), 1):
            head = probabilities.arcs[number - 1, word.head], word.head == wanted.head
            arc = probabilities.attachment(number, word.head, word.deprel), head[1] and word.deprel == wanted.deprel
            rows.append([head, arc, (probabilities.tag(number, word.upos), word.upos == wanted.upos)])
    heads, arcs, tags = np.array(rows).transpose(1, 2, 0)
    figures.add(f"{name}: calibration error of attachments, %", calibration_error(*arcs), most=3)
    figures.add(f"{name}: calibration error of tags, %", calibration_error(*tags), most=3)
    target = 70 if name == "accurate" else None
    figures.add(
        f"{name}: wrong attachments in the least certain 20%, %", errors_in_least_certain_fifth(*arcs), least=target
    )
    figures.add(f"{name}: the same for heads alone, %", errors_in_least_certain_fifth(*heads))


def todays_ud(figures: Figures, name: str, folder: Path | None, unseen_posts: list[str]) -> None:
    """Under the scheme `ud`: scores on EWT from gold tokens, and how many tweets UD's validator accepts."""
    from udtools import udeval

    model, gold = treecreeper.load(folder, "ud"), corpus(TODAYS_EWT_DEV)
    trees = model.annotate([tree.without_annotation() for tree in conllu.read_file(gold)])
    with tempfile.TemporaryDirectory() as scratch:
        system = Path(scratch) / "system.conllu"
        system.write_text("".join(map(conllu.write, trees)), encoding="utf-8")
        scores = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(system)))
    for metric, target in EWT_TARGETS[name].items():
        figures.add(f"{name}: EWT 2.16 {metric}, gold tokens", 100 * scores[metric].f1, least=target)
    findings = [validate(tree, "en", 5) for tree in model.parse(unseen_posts, threads=1)]
    valid = [all(finding.severity != "error" for finding in found) for found in findings]
    figures.add(f"{name}: unseen raw tweets that pass level 5, %", 100 * statistics.mean(valid), least=99.5)


def _database_bytes(team: Team) -> int:
    team.db.commit()
    pages, size = (team.db.scalar(text(f"PRAGMA {name}")) for name in ("page_count", "page_size"))
    return pages * size


def commands(figures: Figures, posts: list[str]) -> None:
    one_post = [command("parse", typed=post)[0] for post in posts[:5]]
    figures.add("fast: one post from the command line, median, s", statistics.median(one_post), most=0.6)
    with fresh_team() as (team, _):
        team.load(posts)
        before = _database_bytes(team)
        parsing, _ = command("parse", "--threads", 1, typed="\n".join(posts))
        preannotating, _ = command("preannotate", team.project.name)
        figures.add("fast: time of preannotate as a multiple of parse's", preannotating / parsing, most=2)
        added = (_database_bytes(team) - before) / len(team.tweets)
        figures.add("fast: database that preannotate adds for a tweet, KB", added / 1000, most=4)


def _timed_run(parser: str, folder: Path | None, posts: list[str], cores: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["OMP_NUM_THREADS"] = str(cores)
    # Both parsers get the garbage collector's and torch's settings of the `treecreeper` command.
    tune_own_process()
    written: list[str] = []
    if parser == "spacy":
        import spacy

        from benchmarks.parts.spacy_baseline import to_conllu

        nlp = spacy.load(folder)
        taken = seconds(lambda: written.append(to_conllu(nlp, posts)))
    else:
        from treecreeper.parser import streaming

        model = treecreeper.load(folder)
        taken = seconds(lambda: written.extend(streaming.run(model, streaming.write_posts, enumerate(posts, 1), cores)))
    return sum(line[:1].isdigit() for blocks in written for line in blocks.split("\n")) / taken


def words_a_second(parser: str, folder: Path | None, posts: list[str], cores: int) -> float:
    """From raw text to CoNLL-U, in a new process and so with cold caches. Loading the model is not counted."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed_run, parser, folder, posts, cores).result()


def speed(figures: Figures, posts: list[str], spacy_model: Path) -> None:
    from treecreeper.parser import hardware

    print(f"Processor: {processor()}. Our networks run on {hardware.device()} in {hardware.precision()}.")
    ours, theirs = words_a_second("ours", None, posts, 1), words_a_second("spacy", spacy_model, posts, 1)
    figures.add("fast: words a second on one core", ours)
    figures.add("spaCy: words a second on one core", theirs)
    figures.add("fast: speed as a multiple of spaCy's", ours / theirs, least=6)
    model = treecreeper.load()
    times = [seconds(lambda post=post: next(model.parse([post]))) for post in posts[:500]]
    figures.add("fast: one tweet, median, ms", 1000 * statistics.median(times), most=5)


def main() -> None:
    from benchmarks.parts.spacy_baseline import trained

    parser = arguments(__doc__)
    parser.add_argument("--accurate", type=Path, help="a trained `accurate` model; docs/models.md has the command")
    parser.add_argument("--accurate-ud", type=Path, help="an `accurate` model that is trained on today's EWT")
    options, figures = parser.parse_args(), Figures()
    gold, posts = conllu.read_file(corpus(TWEEBANK_DEV)), raw_tweets()
    unseen = [tree.text for tree in gold]
    quality(figures, "fast", None, gold)
    todays_ud(figures, "fast", None, unseen)
    spacy_model = trained(quick=options.quick)
    spacy_quality(figures, spacy_model, gold)
    speed(figures, posts[5::16] if options.quick else posts[5::5], spacy_model)
    if not options.quick:
        commands(figures, posts[5::10])
        with tempfile.TemporaryDirectory() as folder:
            new = Path(folder) / "new.conllu"
            new.write_text("".join(map(conllu.write, conllu.read_file(corpus(TWEEBANK_TRAIN))[:200])), encoding="utf-8")
            taken, _ = command("train", "--base", "bundled", "--train", new, "--out", Path(folder) / "model")
            figures.add("fast: fine-tuning on 200 tweets, s", taken, most=60)
    if options.accurate:
        quality(figures, "accurate", options.accurate, gold)
        pace = words_a_second("ours", options.accurate, posts[7::60], 2)
        figures.add("accurate: words a second on two cores", pace, least=1500)
    if options.accurate_ud:
        todays_ud(figures, "accurate", options.accurate_ud, unseen)
    figures.exit()


if __name__ == "__main__":
    main()

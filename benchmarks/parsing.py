"""Accuracy, validity, calibration and speed of the bundled models, of spaCy and of `accurate` models, on dev data."""

import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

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
)
from benchmarks.parts.parsing_speed import commands, speed, words_a_second
from benchmarks.parts.todays_ud import LONG_POSTS, as_posts
from treecreeper.parser.card import BUNDLED, BUNDLED_UD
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


def long_posts(figures: Figures, name: str, folder: Path) -> None:
    """EWT's sentences joined into posts of up to 200 words, each sentence with its own root."""
    gold = as_posts(conllu.read_file(corpus(TODAYS_EWT_DEV)), 1, LONG_POSTS)
    found = score(gold, treecreeper.load(folder).annotate([tree.without_annotation() for tree in gold])).percentages()
    figures.add(f"{name}: EWT as long posts, LAS", found["las_universal"])
    figures.add(f"{name}: EWT as long posts, sentences F1", found["sentences"])


def main() -> None:
    from benchmarks.parts.spacy_baseline import trained

    parser = arguments(__doc__)
    parser.add_argument("--accurate", type=Path, help="a trained `accurate` model; docs/models.md has the command")
    parser.add_argument("--accurate-ud", type=Path, help="an `accurate` model that is trained on today's EWT")
    parser.add_argument("--speed", action="store_true", help="only the speed figures, with a barely trained spaCy")
    options, figures = parser.parse_args(), Figures()
    if options.speed:
        posts = raw_tweets()
        speed(figures, posts[5::16] if options.quick else posts[5::5], trained(quick=True))
        commands(figures, posts[5::40] if options.quick else posts[5::10])
        figures.exit()
    gold, posts = conllu.read_file(corpus(TWEEBANK_DEV)), raw_tweets()
    unseen = [tree.text for tree in gold]
    quality(figures, "fast", None, gold)
    todays_ud(figures, "fast", None, unseen)
    for bundled in (BUNDLED, BUNDLED_UD):
        long_posts(figures, bundled.name, bundled)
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
        pace = words_a_second("ours", options.accurate, posts[7::60], cores=2)
        figures.add("accurate: words a second on two cores", pace, least=1500)
    if options.accurate_ud:
        todays_ud(figures, "accurate", options.accurate_ud, unseen)
    figures.exit()


if __name__ == "__main__":
    main()

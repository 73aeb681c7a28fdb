"""Measures the model of Romanised text and the scrambling detector."""

from pathlib import Path
from statistics import fmean

from harness import Figures, corpus
from bhat2017_data import TWEETS_DEV, TWEETS_TRAIN, Data, hindi_orders

from treecreeper.parser.romanised.model import Romanised
from treecreeper.parser.romanised.training import train_romanised
from treecreeper.parser.scrambling.detector import Detector, moves_arguments, train_detector
from treecreeper.parser.scrambling.variants import Scrambling
from treecreeper.ud import conllu
from treecreeper.ud.scheme import Clauses
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

PAIRS = ("hi.translit.sampled.train.tsv", "hi.translit.sampled.dev.tsv", "crowd_transliterations.hi-en.txt")
VARIANTS = str.maketrans("\u0901", "\u0902", "\u093c")
PUD = "hindi-pud/hi_pud-ud-test.conllu"


def _written(data: Data, name: str, trees: list[Tree]) -> Path:
    data.folder.mkdir(parents=True, exist_ok=True)
    (path := data.folder / f"{name}.conllu").write_text("".join(map(conllu.write, trees)), encoding="utf-8")
    return path


def transliterated_dev(data: Data) -> tuple[list[Tree], list[Tree]]:
    """The dev tweets, and their copies with the model's languages and spellings in place of the gold ones."""
    if not (path := data.folder / "romanised.safetensors").exists():
        tagged = [_written(data, "tweets", data.read(TWEETS_TRAIN))]
        tagged += [] if data.quick else [corpus("language-id/hinglid.txt")]
        pairs = [corpus(f"translit/{name}") for name in (PAIRS[1:2] if data.quick else PAIRS)]
        train_romanised("hi", pairs, tagged, [_written(data, "text", data.train + data.read(PUD))]).save(path)
    gold = data.read(TWEETS_DEV)
    copies = [tree.copy() for tree in gold]
    for word in (word for tree in copies for word in tree.words):
        word.set_misc(LANGUAGE, None)
        word.set_misc(NORM, None)
    Romanised.load(path).fill(copies)
    return gold, copies


def measure_romanised(data: Data, figures: Figures) -> None:
    gold, found = ([word for tree in trees for word in tree.words] for trees in transliterated_dev(data))
    pairs = [(ours.misc_value(LANGUAGE), ours, theirs) for ours, theirs in zip(gold, found, strict=True)]
    identified = [tag == theirs.misc_value(LANGUAGE) for tag, _, theirs in pairs if tag in ("hi", "en")]
    spelled = [ours.reading == theirs.reading for tag, ours, theirs in pairs if tag == "hi"]
    print("\nRomanised text, on hindi-english dev, from the forms alone")
    figures.add(f"Language of {len(identified):,} hi and en words, %", 100 * fmean(identified), least=data.target(95))
    figures.add(f"Exact spelling of {len(spelled):,} Hindi words, %", 100 * fmean(spelled), least=data.target(88))
    alike = [
        ours.reading.translate(VARIANTS) == theirs.reading.translate(VARIANTS)
        for tag, ours, theirs in pairs
        if tag == "hi"
    ]
    figures.add("  with nukta ignored, and chandrabindu as anusvara", 100 * fmean(alike))


def measure_detector(data: Data, figures: Figures) -> None:
    if not (path := data.folder / "detector.safetensors").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        train_detector(data.train, Scrambling()).save(path)
    detector = Detector.load(path)

    def flagged(trees: list[Tree]) -> float:
        return 100 * fmean(rating > 0.5 for rating in detector.rate(trees))

    print(f"\nThe detector, on {len(data.variants):,} held-out sentences and a synthetic variant of each")
    right = 100 - flagged(data.originals), flagged(data.variants)
    figures.add("Accuracy, %", fmean(right), least=data.target(97))
    figures.add("  on the originals", right[0])
    figures.add("  on the variants", right[1])
    pairs = [pair for pair in zip(data.variants, data.originals, strict=True) if moves_arguments(*pair, Clauses())]
    moved, unmoved = ([*side] for side in zip(*pairs, strict=True))
    figures.add(
        f"Accuracy on the {len(pairs)} pairs where S, O or V moved, %", (100 + flagged(moved) - flagged(unmoved)) / 2
    )
    canonical = [tree for tree in data.tweets if set(hindi_orders(tree)) == {"SOV"}]
    figures.add(f"Flagged of {len(data.scrambled_tweets)} real tweets not in SOV, %", flagged(data.scrambled_tweets))
    figures.add(f"Flagged of {len(canonical)} real tweets in SOV, %", flagged(canonical))

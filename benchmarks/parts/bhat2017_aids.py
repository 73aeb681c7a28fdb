"""Measures the model of Romanised text and the scrambling detector."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import product, starmap
from operator import gt
from pathlib import Path
from statistics import fmean

import wordfreq

from benchmarks.parts.bhat2017_data import TWEETS_DEV, TWEETS_TRAIN, Data, hindi_orders
from benchmarks.parts.harness import Figures, corpus, seconds
from treecreeper.parser.encoders.pretrained import MULTILINGUAL
from treecreeper.parser.romanised.candidates import without_optional_marks
from treecreeper.parser.romanised.model import Romanised
from treecreeper.parser.romanised.training import train_romanised
from treecreeper.parser.romanised.word_files import Pairs, read_pairs, read_tagged, standard
from treecreeper.parser.scrambling.detector import Detector
from treecreeper.parser.scrambling.detector_training import moves_arguments, train_detector
from treecreeper.parser.scrambling.variants import Scrambling
from treecreeper.ud import conllu
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.tree import LANGUAGE, NORM, Tree, Word

PAIRS = ("hi.translit.sampled.train.tsv", "hi.translit.sampled.dev.tsv", "crowd_transliterations.hi-en.txt")
PUD, HINGLID = "hindi-pud/hi_pud-ud-test.conllu", "language-id/hinglid.txt"


def _written(data: Data, name: str, trees: list[Tree]) -> Path:
    data.folder.mkdir(parents=True, exist_ok=True)
    (path := data.folder / f"{name}.conllu").write_text("".join(map(conllu.write, trees)), encoding="utf-8")
    return path


def _word_counts(data: Data) -> Path:
    """Hindi's frequencies in the package wordfreq (Speer 2022), for each thousand million words."""
    rows = [f"{word}\t{round(share * 1e9)}\n" for word, share in wordfreq.get_frequency_dict("hi").items()]
    (path := data.folder / "counts.tsv").write_text("".join(rows[: 500 if data.quick else None]), encoding="utf-8")
    return path


def _pair_files(data: Data) -> list[Path]:
    return [corpus(f"translit/{name}") for name in (PAIRS[1:2] if data.quick else PAIRS)]


@cache
def _romanised(data: Data) -> Romanised:
    if not (path := data.folder / "romanised.safetensors").exists():
        tagged = [_written(data, "tweets", data.read(TWEETS_TRAIN))]
        tagged += [] if data.quick else [corpus(HINGLID)]
        text = _written(data, "text", data.train + data.read(PUD))
        sources = _pair_files(data), tagged, [text], [_word_counts(data)]
        train_romanised("hi", *sources, data.seed, pretrained=None if data.quick else MULTILINGUAL).save(path)
    return Romanised.load(path)


def transliterated_dev(data: Data, *, with_languages: bool = False, revise: bool = True) -> list[Tree]:
    """The dev tweets, with the model's spellings in place of the gold ones."""
    trees = data.read(TWEETS_DEV)
    for word in _words(trees):
        word.set_misc(LANGUAGE, word.misc_value(LANGUAGE) if with_languages else None)
        word.set_misc(NORM, None)
    _romanised(data).fill(trees, revise=revise)
    return trees


def _words(trees: list[Tree]) -> list[Word]:
    return [word for tree in trees for word in tree.words]


def _look_up(data: Data) -> dict[str, str]:
    """Each typed word's commonest spelling in the training tweets, or else in the lists."""
    hindi = [word for word in _words(data.read(TWEETS_TRAIN)) if word.misc_value(LANGUAGE) == "hi"]
    posted = Pairs((standard(word.form), word.reading) for word in hindi)
    listed = sum(map(read_pairs, _pair_files(data)), Pairs())
    return dict(pair for pairs in (listed, posted) for pair, _ in reversed(pairs.most_common()))


def measure_romanised(data: Data, figures: Figures) -> None:
    gold, table = _words(data.read(TWEETS_DEV)), _look_up(data)
    tags = [word.misc_value(LANGUAGE) for word in gold]

    def exact(spellings: Iterable[str], read: Callable[[str], str] = str) -> float:
        rows = zip(tags, gold, spellings, strict=True)
        return 100 * fmean(read(word.reading) == read(spelling) for tag, word, spelling in rows if tag == "hi")

    for revise in (False, True):
        print(f"\nRomanised text, on hindi-english dev, {'with' if revise else 'without'} the pretrained model")
        found = _words(transliterated_dev(data, revise=revise))
        told = [word.reading for word in _words(transliterated_dev(data, with_languages=True, revise=revise))]
        right = [tag == word.misc_value(LANGUAGE) for tag, word in zip(tags, found, strict=True) if tag in ("hi", "en")]
        figures.add(f"Language of {len(right):,} hi and en words, %", 100 * fmean(right), least=data.target(95))
        figures.add(f"Exact spelling of its {tags.count('hi'):,} Hindi words, %", exact(told), least=data.target(88))
        figures.add("  with nukta ignored, and chandrabindu as anusvara", exact(told, without_optional_marks))
        figures.add("  with the model's languages in place of the gold ones", exact(word.reading for word in found))
        # Posts that no earlier call has left in the cache of candidates.
        posts = [plain_tree(tree.text) for tree in read_tagged(corpus(HINGLID))[revise :: 400 if data.quick else 20]]
        spent = seconds(partial(_romanised(data).fill, posts, revise=revise))
        figures.add("Words of HingLID spelled in a second", len(_words(posts)) / spent)
    figures.add("Exact spelling by plain look-up, %", exact(table.get(standard(word.form), "") for word in gold))


def _measure(detector: Detector, data: Data, figures: Figures) -> None:
    def flagged(trees: list[Tree]) -> float:
        return 100 * fmean(rating > 0.5 for rating in detector.rate(trees))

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
    ranked = product(detector.rate(data.scrambled_tweets), detector.rate(canonical))
    figures.add("  how often one not in SOV is rated above one in it, %", 100 * fmean(starmap(gt, ranked)))
    figures.add("Tweets rated in a second", len(data.tweets) / seconds(partial(detector.rate, data.tweets)))


def trained_detector(data: Data, pretrained: str | None) -> Detector:
    if not (path := data.folder / f"{'pretrained' if pretrained else 'convolutional'}-detector.safetensors").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        train_detector(data.train, Scrambling(), seed=data.seed, pretrained=pretrained).save(path)
    return Detector.load(path)


def measure_detector(data: Data, figures: Figures) -> None:
    kinds = {"convolutional": None} | ({} if data.quick else {"pretrained": MULTILINGUAL})
    for kind, pretrained in kinds.items():
        print(f"\nThe {kind} detector, on {len(data.variants):,} held-out sentences and a synthetic variant of each")
        _measure(trained_detector(data, pretrained), data, figures)

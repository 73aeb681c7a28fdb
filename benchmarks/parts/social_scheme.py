"""The scheme ud-social: its rules on published treebanks, converted Tweebank, and the bundled model's trees."""

import random
import statistics
from collections.abc import Sequence

import treecreeper
from benchmarks.parts.harness import TWEEBANK_DEV, TWEEBANK_TRAIN, Figures, corpus, raw_tweets
from treecreeper.ud.conllu import read_file
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.flags import Flag, check
from treecreeper.ud.conventions.localization import in_language
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.conventions.validation import Validation
from treecreeper.ud.tree import Tree

SOCIAL, TWEEBANK = (parse_scheme(scheme_source(name)) for name in ("ud-social", "tweebank"))
TREEBANKS = {"TWITTIRO": ("twittiro/it_twittiro", "it"), "DANTEStocks": ("dantestocks/pt_dantestocks", "pt")}


def _share_with(severity: str, found: Sequence[Sequence[Flag]]) -> float:
    return 100 * statistics.mean(any(flag.severity == severity for flag in flags) for flags in found)


def _rule_figures(figures: Figures, name: str, trees: Sequence[Tree], language: str) -> None:
    found = check(trees, in_language(SOCIAL, language))
    figures.add(f"ud-social: {name} with a rule's error, % of {len(trees):,}", _share_with("error", found))
    figures.add("  with a rule's hint, %", _share_with("hint", found))


def _english_figures(figures: Figures, name: str, trees: Sequence[Tree]) -> None:
    _rule_figures(figures, name, trees, "en")
    validation = Validation("en", 5, has_features=True)
    figures.add("  valid at level 5, %", 100 - _share_with("error", [*map(validation.check_tweet, trees)]))


def social_scheme(figures: Figures, *, quick: bool) -> None:
    for name, (stem, language) in TREEBANKS.items():
        splits = ("dev",) if quick else ("train", "dev")
        trees = [tree for split in splits for tree in read_file(corpus(f"{stem}-ud-{split}.conllu"))]
        _rule_figures(figures, name, trees, language)
    dev = read_file(corpus(TWEEBANK_DEV))
    if not quick:
        _english_figures(
            figures, "converted Tweebank train", convert(read_file(corpus(TWEEBANK_TRAIN)), TWEEBANK, SOCIAL)
        )
    _english_figures(figures, "converted Tweebank dev", convert(dev, TWEEBANK, SOCIAL))
    # The raw tweets have lost their links and retweet markers, which Tweebank's texts still have.
    count = 100 if quick else 500
    posts = [tree.text for tree in dev[:count]] + random.Random(1).sample(raw_tweets(), count)
    _english_figures(figures, "parsed tweets", list(treecreeper.load(scheme=SOCIAL).parse(posts, threads=1)))

"""Trains a detector on the sentences of a treebank against their scrambled variants."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import torch

from treecreeper.errors import UserError
from treecreeper.parser.encoders.pretrained import Source
from treecreeper.parser.optimization.loop import Dataset
from treecreeper.parser.progress import Report, ignore
from treecreeper.parser.recipe import Schedule
from treecreeper.parser.scrambling.detector import ConvolutionalDetector, Detector, DetectorCard, PretrainedDetector
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.ud.analysis.word_order import clauses
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.synthetic import original_text
from treecreeper.ud.tree import Tree

_SCHEDULE = Schedule(words=1_000_000, epochs=30, batch_words=1500, rate=0.004)
_FINE_TUNING = Schedule(words=500_000, epochs=10, batch_words=500, rate=0.001, pretrained_rate=8e-5, layer_decay=0.9)
# Other words are read as their usual tag alone, or the network would learn the treebank's sentences by heart.
_COMMON_WORDS = 300
# A variant, and its original.
Pair = tuple[Tree, Tree]


def moves_arguments(variant: Tree, original: Tree, labels: Clauses) -> bool:
    """A variant in which only adjuncts have moved is often as canonical as its original."""
    ours, theirs = (Counter(clause.order for clause in clauses(tree, labels)) for tree in (variant, original))
    return ours != theirs


def _readings(trees: Sequence[Tree]) -> dict[str, str]:
    """Words that occur once stay unknown, so that the network learns what to make of unknown words."""
    tagged = Counter((word.reading.lower(), word.upos) for tree in trees for word in tree.words)
    usual = {word: tag for (word, tag), count in reversed(tagged.most_common()) if count > 1}
    common = [word for (word, _), count in tagged.most_common(_COMMON_WORDS) if count > 1]
    return usual | {word: f"{usual[word]}:{word}" for word in common}


def _card(pairs: list[Pair], readings: dict[str, str]) -> DetectorCard:
    scrambled, canonical = (len({*map(id, side)}) for side in zip(*pairs, strict=True))
    return DetectorCard(canonical=canonical, scrambled=scrambled, readings=readings)


def _evenly(pairs: list[Pair], words: int, seed: int) -> list[Pair]:
    """About so many words, in which no original comes twice before all have come once."""
    by_original, chance = defaultdict[int, list[Pair]](list), random.Random(seed)
    for pair in pairs:
        by_original[id(pair[1])].append(pair)
    groups, chosen = chance.sample([*by_original.values()], len(by_original)), []
    for turn in range(max(map(len, groups))):
        for group in groups:
            if words > 0:
                variant, original = group[turn % len(group)]
                chosen.append((variant, original))
                words -= 2 * len(variant.words)
    return chosen


def train_detector(
    trees: Sequence[Tree],
    settings: Scrambling,
    texts: Sequence[Tree] = (),
    seed: int = 1,
    report: Report = ignore,
    pretrained: str | None = None,
) -> Detector:
    """The trees count as canonical. Each is shown as often as its variants, so only order tells them apart."""
    by_text = {tree.text: tree for tree in trees}
    pairs = [(variant, by_text[original_text(variant)]) for variant in scramble(trees, settings, texts, seed)]
    if not (moved := [pair for pair in pairs if moves_arguments(*pair, settings.labels)]):
        raise UserError("No tree has a subject or an object that could move, so there is no detector to learn.")
    torch.manual_seed(seed)
    detector: Detector
    if pretrained:
        pairs, schedule = _evenly(pairs, _FINE_TUNING.words, seed), _FINE_TUNING
        detector = PretrainedDetector(_card(pairs, {}), Source(pretrained))
    else:
        pairs, schedule = moved, _SCHEDULE
        detector = ConvolutionalDetector(_card(pairs, _readings(trees)))
    variants, originals = ([*map(detector.pieces, side)] for side in zip(*pairs, strict=True))
    rows = zip([0] * len(pairs) + [1] * len(pairs), originals + variants, originals * 2, strict=True)
    classes = [[answer, *detector.further_answers(words, original)] for answer, words, original in rows]
    dataset = Dataset(detector.examples(originals + variants, classes))
    detector.fit("detector", dataset, schedule, seed, report)
    return detector

"""F1 scores of one analysis against another, kept as counts so that they add up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from treecreeper.errors import UserError
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.scoring.alignment import ROOT_INDEX, Layout, align
from treecreeper.ud.scoring.official import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_features
from treecreeper.ud.tree import BLANK, Tree, Word, squeeze, universal

_PART_CHARACTERS = 50_000
METRICS = {
    "tokens": "Tokens",
    "sentences": "Sentences",
    "words": "Words",
    "upos": "UPOS",
    "xpos": "XPOS",
    "ufeats": "UFeats",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS with subtypes",
    "las_universal": "LAS without subtypes",
    "mlas": "MLAS",
    "blex": "BLEX",
}


@dataclass(frozen=True, slots=True)
class Count:
    correct: int = 0
    gold: int = 0
    system: int = 0

    def __add__(self, other: "Count") -> "Count":
        return Count(self.correct + other.correct, self.gold + other.gold, self.system + other.system)

    @property
    def f1(self) -> float | None:
        """A percentage, or None where there was nothing to compare."""
        total = self.gold + self.system
        return round(200 * self.correct / total, 2) if total else None


@dataclass(frozen=True)
class Scores:
    counts: dict[str, Count] = field(default_factory=lambda: dict.fromkeys(METRICS, Count()))

    def __add__(self, other: "Scores") -> "Scores":
        metrics, none = self.counts | other.counts, Count()
        return Scores({metric: self.counts.get(metric, none) + other.counts.get(metric, none) for metric in metrics})

    def percentages(self) -> dict[str, float | None]:
        return {metric: count.f1 for metric, count in self.counts.items()}


def _same_head(gold: Layout, system: Layout, partners: dict[int, int], index: int) -> bool:
    """Whether the gold word at `index` and its partner hang from the same word. Two blanks are no match."""
    head, other = gold.heads[index], system.heads[partners[index]]
    if head is None or other is None:
        return False
    return other == (ROOT_INDEX if head == ROOT_INDEX else partners.get(head))


def _morphology(word: Word) -> tuple[str, str, str]:
    return universal(word.deprel), word.upos, universal_features(word.feats)


def _function_words(layout: Layout) -> dict[int | None, list[int]]:
    """By their head."""
    found = defaultdict(list)
    for index, (word, head) in enumerate(zip(layout.words, layout.heads, strict=True)):
        if universal(word.deprel) in FUNCTION_RELATIONS:
            found[head].append(index)
    return found


def _content_counts(gold: Layout, system: Layout, partners: dict[int, int], labelled: list[int]) -> dict[str, Count]:
    """MLAS and BLEX, which count content words. `labelled` are the gold words whose head and relation are found."""
    gold_functions, system_functions = _function_words(gold), _function_words(system)
    with_morphology = with_lemma = 0
    for index in labelled:
        partner = partners[index]
        if universal(gold.words[index].deprel) in CONTENT_RELATIONS:
            wanted = [(partners.get(each), _morphology(gold.words[each])) for each in (index, *gold_functions[index])]
            found = [(each, _morphology(system.words[each])) for each in (partner, *system_functions[partner])]
            with_morphology += wanted == found
            with_lemma += gold.words[index].lemma in (system.words[partner].lemma, BLANK)
    sizes = [sum(universal(word.deprel) in CONTENT_RELATIONS for word in side.words) for side in (gold, system)]
    return {"mlas": Count(with_morphology, *sizes), "blex": Count(with_lemma, *sizes)}


def _spans(trees: Sequence[Tree], attribute: Attribute) -> set[tuple[int, int, str]]:
    """With the words counted as in a layout."""
    found: set[tuple[int, int, str]] = set()
    base = -1
    for tree in trees:
        found.update((base + first, base + last, label) for first, last, label in attribute.spans(tree))
        base += len(tree.words)
    return found


def score(gold_trees: Sequence[Tree], system_trees: Sequence[Tree], attributes: Iterable[Attribute] = ()) -> Scores:
    """Score two analyses of one text, which may be cut into blocks differently. Punctuation counts."""
    gold, system = Layout.of(gold_trees), Layout.of(system_trees)
    partners = align(gold, system)
    pairs = {ours: (gold.words[ours], system.words[theirs]) for ours, theirs in partners.items()}
    attached = {index: pair for index, pair in pairs.items() if _same_head(gold, system, partners, index)}
    labelled = [index for index, (g, s) in attached.items() if universal(g.deprel) == universal(s.deprel)]
    hits = {
        "words": len(pairs),
        "upos": sum(g.upos == s.upos for g, s in pairs.values()),
        "xpos": sum(g.xpos == s.xpos for g, s in pairs.values()),
        "ufeats": sum(universal_features(g.feats) == universal_features(s.feats) for g, s in pairs.values()),
        "lemmas": sum(g.lemma in (s.lemma, BLANK) for g, s in pairs.values()),
        "uas": len(attached),
        "las": sum(g.deprel == s.deprel for g, s in attached.values()),
        "las_universal": len(labelled),
    }
    segments = {"tokens": (set(gold.spans), set(system.spans)), "sentences": (gold.sentences(), system.sentences())}
    counts = {metric: Count(len(ours & theirs), len(ours), len(theirs)) for metric, (ours, theirs) in segments.items()}
    counts |= {metric: Count(count, len(gold.words), len(system.words)) for metric, count in hits.items()}
    counts |= _content_counts(gold, system, partners, labelled)
    for attribute in attributes:
        wanted, found = _spans(gold_trees, attribute), _spans(system_trees, attribute)
        correct = sum((partners.get(first), partners.get(last), label) in found for first, last, label in wanted)
        counts[attribute.name] = Count(correct, len(wanted), len(found))
    return Scores(counts)


def _parts(*sides: Iterator[Tree]) -> Iterator[list[list[Tree]]]:
    """The two streams, cut where both end a tree after the same character."""
    parts, lengths = [list[Tree](), list[Tree]()], [0, 0]
    while True:
        behind = lengths.index(min(lengths))
        if (tree := next(sides[behind], None)) is None:
            break
        parts[behind].append(tree)
        lengths[behind] += len(squeeze(tree.spelling()))
        if lengths[0] == lengths[1] >= _PART_CHARACTERS:
            yield parts
            parts, lengths = [[], []], [0, 0]
    yield [[*part, *side] for part, side in zip(parts, sides, strict=True)]


def score_streams(gold: Iterator[Tree], system: Iterator[Tree], attributes: Sequence[Attribute] = ()) -> Scores:
    """The same as `score`, in flat memory."""
    try:
        return sum((score(ours, theirs, attributes) for ours, theirs in _parts(gold, system)), Scores())
    except UserError:
        # A reader tells of bad lines at its end, and they may be why the texts differ.
        for _ in chain(gold, system):
            pass
        raise

"""F1 scores of one analysis against another, kept as counts so that they add up."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from treecreeper.errors import UserError
from treecreeper.ud.scoring.alignment import ROOT_INDEX, Layout, align
from treecreeper.ud.tree import BLANK, Tree, squeeze, universal

_PART_CHARACTERS = 50_000
METRICS = {
    "tokens": "Tokens",
    "sentences": "Sentences",
    "words": "Words",
    "upos": "UPOS",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS with subtypes",
    "las_universal": "LAS without subtypes",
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
        return Scores({metric: count + other.counts[metric] for metric, count in self.counts.items()})

    def percentages(self) -> dict[str, float | None]:
        return {metric: count.f1 for metric, count in self.counts.items()}


def same_head(gold: Layout, system: Layout, partners: dict[int, int], index: int) -> bool:
    """Whether the gold word at `index` and its partner hang from the same word. Two blanks are no match."""
    head, other = gold.heads[index], system.heads[partners[index]]
    if head is None or other is None:
        return False
    return other == (ROOT_INDEX if head == ROOT_INDEX else partners.get(head))


def score(gold_trees: Iterable[Tree], system_trees: Iterable[Tree]) -> Scores:
    """Score two analyses of one text, which may be cut into blocks differently. Punctuation counts."""
    gold, system = Layout.of(gold_trees), Layout.of(system_trees)
    partners = align(gold, system)
    pairs = [(gold.words[ours], system.words[theirs]) for ours, theirs in partners.items()]
    attached = [pair for pair, index in zip(pairs, partners, strict=True) if same_head(gold, system, partners, index)]
    hits = {
        "words": len(pairs),
        "upos": sum(g.upos == s.upos for g, s in pairs),
        "lemmas": sum(g.lemma in (s.lemma, BLANK) for g, s in pairs),
        "uas": len(attached),
        "las": sum(g.deprel == s.deprel for g, s in attached),
        "las_universal": sum(universal(g.deprel) == universal(s.deprel) for g, s in attached),
    }
    spans = {"tokens": (set(gold.spans), set(system.spans)), "sentences": (gold.sentences(), system.sentences())}
    return Scores(
        {metric: Count(len(ours & theirs), len(ours), len(theirs)) for metric, (ours, theirs) in spans.items()}
        | {metric: Count(count, len(gold.words), len(system.words)) for metric, count in hits.items()}
    )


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


def score_streams(gold: Iterator[Tree], system: Iterator[Tree]) -> Scores:
    """The same as `score`, in flat memory."""
    try:
        return sum((score(*part) for part in _parts(gold, system)), Scores())
    except UserError:
        # A reader tells of bad lines at its end, and they may be why the texts differ.
        for _ in chain(gold, system):
            pass
        raise

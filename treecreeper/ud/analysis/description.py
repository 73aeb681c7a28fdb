"""What a paper says of its treebank: the counts of words, types, labels, lengths and crossing arcs."""

from collections import Counter
from dataclasses import dataclass, field, fields

from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.tree import BLANK, Tree


def non_projective_words(tree: Tree) -> list[int]:
    """The words whose arc passes over a word of their sentence that is not below their head."""
    paths = {number: list(tree.ancestors(number)) for number in range(1, len(tree.words) + 1)}
    found = []
    for number, word in enumerate(tree.words, 1):
        if word.head:
            between = (paths[other] for other in range(min(number, word.head) + 1, max(number, word.head)))
            root = paths[number][-1]
            if any(word.head not in path and path[-1] == root for path in between):
                found.append(number)
    return found


@dataclass
class Description:
    sizes: Statistics = field(default_factory=Statistics)
    tokens: int = 0
    multiwords: int = 0
    forms: Counter[str] = field(default_factory=Counter)
    lemmas: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    relations: Counter[str] = field(default_factory=Counter)
    # Each as Name=Value.
    features: Counter[str] = field(default_factory=Counter)
    # How many sentences have each number of words.
    lengths: Counter[int] = field(default_factory=Counter)
    non_projective_arcs: int = 0
    non_projective_sentences: int = 0

    def add(self, tree: Tree) -> None:
        words = tree.words
        self.sizes.add(tree)
        self.tokens += len(words) - sum(token.last - token.first for token in tree.multiwords)
        self.multiwords += len(tree.multiwords)
        self.forms.update(word.form for word in words)
        self.lemmas.update(word.lemma for word in words if word.lemma != BLANK)
        self.tags.update(word.upos for word in words if word.upos != BLANK)
        self.relations.update(word.deprel for word in words if word.deprel != BLANK)
        self.features.update(feature for word in words if word.feats != BLANK for feature in word.feats.split("|"))
        root_of = tree.sentence_roots()
        self.lengths.update(root_of.count(root) for root in tree.roots)
        crossing = non_projective_words(tree)
        self.non_projective_arcs += len(crossing)
        self.non_projective_sentences += len({root_of[number - 1] for number in crossing} & set(tree.roots))

    def __add__(self, other: "Description") -> "Description":
        return Description(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

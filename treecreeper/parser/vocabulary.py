"""The labels that a model can give. New ones are only ever appended, so trained weights keep their meaning."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

from pydantic import BaseModel

from treecreeper.parser.attribute_labels import AttributeLabels, is_sparse, words_with
from treecreeper.parser.glosses import UNLISTED, Glosses, with_glosses
from treecreeper.parser.lemmas import IDENTITY, Inflections, Rule, find_rule, with_inflections
from treecreeper.parser.tokenizing.multiwords import Expansions, learn_expansions
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.copies import copy_key
from treecreeper.ud.synthetic import original_text
from treecreeper.ud.tree import BLANK, ROOT, Tree, Word

TAG_COLUMNS = ("upos", "lemma", "feats", "xpos")
Label = str | Rule
# As FEATS it teaches nothing, where a blank would teach that the word has no features.
UNKNOWN_FEATURES = "?"
# Rarer lemma rules and feature bundles cost time on every word and are seldom predicted.
_MOST_LABELS = {"lemma": 384, "feats": 512}


@dataclass(frozen=True)
class Treebank:
    """Gold trees that follow one set of conventions."""

    name: str
    trees: Sequence[Tree]
    _sparse: dict[str, bool] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def words(self) -> int:
        return sum(len(tree.words) for tree in self.trees)

    @cached_property
    def has_feats(self) -> bool:
        return any(word.feats != BLANK for tree in self.trees for word in tree.words)

    def teaches(self, attribute: Attribute, tree: Tree) -> bool:
        """A tree without the attribute was left unannotated, unless the treebank writes it on few words anyway."""
        if attribute.name not in self._sparse:
            self._sparse[attribute.name] = is_sparse(attribute, self.trees)
        return self._sparse[attribute.name] or words_with(attribute, tree) > 0

    def label(self, word: Word, column: str) -> Label | None:
        """What the word teaches about a column. A blank teaches only in FEATS, and only where FEATS is in use."""
        cell: str = getattr(word, column)
        if column == "feats":
            is_known = self.has_feats and cell != UNKNOWN_FEATURES
            return cell if is_known and (cell != BLANK or word.upos != BLANK) else None
        if cell == BLANK:
            return None
        return find_rule(word.reading, cell) if column == "lemma" else cell


def fingerprint(text: str) -> int:
    """A number that a post shares with its copies."""
    return crc32(copy_key(text).encode())


class Vocabulary(BaseModel):
    # The first relation is the one that roots have.
    deprel: list[str] = []
    # The labels of a pseudo-projective parser, which also record lifted arcs.
    lifted: list[str] = []
    upos: list[str] = []
    lemma: list[Rule] = []
    feats: list[str] = []
    xpos: list[str] = []
    attributes: list[AttributeLabels] = []
    expansions: Expansions = {}
    inflections: Inflections = {}
    glosses: Glosses = {}
    # How often each relation goes with each tag.
    tags_by_relation: dict[str, dict[str, int]] = {}
    # How often each bundle of features goes with each tag and relation, as in `NOUN obj`.
    roles_by_feats: dict[str, dict[str, int]] = {}
    # The fingerprints of the gold trees that the model has learned from, by itself or through another model.
    trained_on: list[int] = []
    partner: "Vocabulary | None" = None

    @property
    def arc_labels(self) -> list[str]:
        """What a transition parser numbers its actions by."""
        return self.lifted or self.deprel

    @property
    def tag_columns(self) -> list[str]:
        """The outputs that give each word one label."""
        return [*TAG_COLUMNS, *(known.column for known in self.attributes)]

    @property
    def attribute_names(self) -> list[str]:
        return [known.attribute.name for known in self.attributes]

    def labels(self, column: str) -> Sequence[Label]:
        of_attributes = {known.column: known.labels for known in self.attributes}
        labels: Sequence[Label] = of_attributes.get(column) or getattr(self, column)
        return labels

    def learn_attributes(self, attributes: Sequence[Attribute], treebanks: Sequence[Treebank]) -> None:
        """Add those of these attributes that the treebanks have values of."""
        known = dict(zip(self.attribute_names, self.attributes, strict=True))
        for attribute in attributes:
            trees = [tree for treebank in treebanks for tree in treebank.trees if attribute.spans(tree)]
            before = known.get(attribute.name)
            if not before or before.attribute.kind != attribute.kind:
                before = AttributeLabels(attribute=attribute)
            if len((grown := before.extended(attribute, trees)).labels) > 1:
                known[attribute.name] = grown
        self.attributes = list(known.values())

    def labels_key(self) -> int:
        """Stored probabilities give lemma rules and features by number. This tells whose numbers they are."""
        return crc32(json.dumps([self.lemma, self.feats]).encode())

    def extended(self, treebanks: Sequence[Treebank], *, xpos: bool) -> "Vocabulary":
        """With what these treebanks add. The first one decides on multiword tokens, lemmas and the roots' relation."""
        grown = self.model_copy(deep=True)
        words = [(treebank, word) for treebank in treebanks for tree in treebank.trees for word in tree.words]
        if not grown.deprel:
            roots = Counter(word.deprel for bank, word in words if bank is treebanks[0] and word.head == 0)
            grown.deprel.append(next((label for label, _ in roots.most_common() if label != BLANK), ROOT))
        for column in ("deprel", *(TAG_COLUMNS if xpos else TAG_COLUMNS[:-1])):
            counts = Counter(treebank.label(word, column) for treebank, word in words)
            del counts[None]
            labels = getattr(grown, column)
            labels += [label for label, _ in counts.most_common(_MOST_LABELS.get(column)) if label not in labels]
        if grown.lemma and IDENTITY not in grown.lemma:
            grown.lemma.append(IDENTITY)
        grown.glosses = with_glosses(grown.glosses, (word for bank, word in words if bank is treebanks[0]))
        if grown.glosses and UNLISTED not in grown.lemma:
            grown.lemma.append(UNLISTED)
        for treebank in reversed(treebanks):
            grown.expansions |= learn_expansions(treebank.trees)
            own_words = (word for tree in treebank.trees for word in tree.words)
            grown.inflections = with_inflections(grown.inflections, own_words)
        for (deprel, upos), count in Counter((word.deprel, word.upos) for _, word in words).items():
            tags = grown.tags_by_relation.setdefault(deprel, {})
            tags[upos] = tags.get(upos, 0) + count
        grown.count_roles(word for treebank, word in words if treebank.has_feats)
        grown.remember(fingerprint(original_text(tree)) for treebank in treebanks for tree in treebank.trees)
        return grown

    def count_roles(self, words: Iterable[Word]) -> None:
        known = set(self.feats)
        for (feats, role), count in Counter((word.feats, f"{word.upos} {word.deprel}") for word in words).items():
            if feats in known:
                roles = self.roles_by_feats.setdefault(feats, {})
                roles[role] = roles.get(role, 0) + count

    def remember(self, fingerprints: Iterable[int]) -> None:
        self.trained_on = sorted({*self.trained_on, *fingerprints})

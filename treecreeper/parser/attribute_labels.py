"""What a model chooses among for a MISC attribute: each word gets one label, and the first label means no value."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from treecreeper.parser.lemmas import folded
from treecreeper.ud.attributes import BEGIN, INSIDE, Attribute
from treecreeper.ud.tree import Tree

# Free text has no list of labels. The model says whether a word has a value, and recalls the one that its form had.
NO_VALUE, SOME_TEXT = "", "text"


def words_with(attribute: Attribute, tree: Tree) -> int:
    """How many words have it written, if only as `O`."""
    return sum(word.misc_value(attribute.name) is not None for word in tree.words)


def is_sparse(attribute: Attribute, trees: Sequence[Tree]) -> bool:
    """Whether a treebank writes it on a minority of words, even in the trees that have it."""
    counts = [(count, len(tree.words)) for tree in trees if (count := words_with(attribute, tree))]
    return 2 * sum(count for count, _ in counts) < sum(words for _, words in counts)


class AttributeLabels(BaseModel):
    attribute: Attribute
    labels: list[str] = [NO_VALUE]
    # For free text, by folded form.
    texts: dict[str, str] = {}
    # Whether the words outside a span are marked with `O`.
    outside: bool = False

    @property
    def column(self) -> str:
        """Its name among the network's outputs."""
        return f"{self.attribute.kind}_{self.attribute.name}"

    def of_words(self, tree: Tree) -> list[str]:
        cells = self.attribute.cells(self.attribute.spans(tree), len(tree.words))
        return [NO_VALUE if not cell else SOME_TEXT if self.attribute.kind == "text" else cell for cell in cells]

    def extended(self, attribute: Attribute, trees: Sequence[Tree]) -> "AttributeLabels":
        """With the values that the scheme declares and these trees use."""
        spans = [(tree, span) for tree in trees for span in attribute.spans(tree)]
        texts: dict[str, Counter[str]] = defaultdict(Counter)
        if attribute.kind == "text":
            added = [SOME_TEXT]
            for tree, span in spans:
                texts[folded(tree.words[span.first - 1].form)][span.label] += 1
        else:
            used = {span.label for _, span in spans}
            prefixes = (BEGIN, INSIDE) if attribute.kind == "spans" else ("",)
            added = [prefix + value for value in attribute.values if value in used for prefix in prefixes]
        return AttributeLabels(
            attribute=attribute,
            labels=list(dict.fromkeys([*self.labels, *added])),
            texts=self.texts | {form: counts.most_common(1)[0][0] for form, counts in texts.items()},
            outside=any(map(attribute.writes_outside, trees)) if trees else self.outside,
        )

"""Trees as the library hands them out. Their words know their number, their place in the text and their confidence.

The rest of the project does without these, as each edit would have to renew them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest

from treecreeper.ud import conllu
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.tree import BLANK, Tree, Word, squeeze

_SHOWN = ("id", "form", "lemma", "upos", "head", "deprel", "feats")


@dataclass(slots=True, eq=False)
class PlacedWord(Word):
    """`text[start:end]` is the word in the given text, or its whole token where that does not spell its words."""

    id: int = 0
    start: int = 0
    end: int = 0
    # The model's probability that the head, the relation and the tag are all right. None where it gives none.
    confidence: float | None = None

    @classmethod
    def of(cls, word: Word, number: int, start: int, end: int, confidence: float | None) -> "PlacedWord":
        cells = word.form, word.lemma, word.upos, word.xpos, word.feats, word.head, word.deprel, word.deps, word.misc
        return cls(*cells, number, start, end, confidence)

    def __eq__(self, other: object) -> bool:
        return self.copy() == other.copy() if isinstance(other, Word) else NotImplemented


def _cell(word: PlacedWord, name: str) -> str:
    return BLANK if (cell := getattr(word, name)) is None else str(cell)


def _spans(tree: Tree) -> Iterator[tuple[int, int]]:
    """Each word's, in characters other than white space."""
    if not tree.multiwords:
        return pairwise(accumulate([len(squeeze(word.form)) for word in tree.words], initial=0))
    return _spans_in_tokens(tree)


def _spans_in_tokens(tree: Tree) -> Iterator[tuple[int, int]]:
    for token in tree.tokens():
        if token.first == token.last:
            yield token.start, token.end
            continue
        forms = [squeeze(word.form) for word in tree.words[token.first - 1 : token.last]]
        if "".join(forms) == squeeze(token.cells.form):
            yield from pairwise(accumulate(map(len, forms), initial=token.start))
        else:
            yield from [(token.start, token.end)] * len(forms)


@dataclass(slots=True, eq=False, repr=False)
class ReadableTree(Tree):
    words: list[PlacedWord]  # type: ignore[assignment]

    @classmethod
    def of(cls, tree: Tree, text: str | None = None, confidences: Iterable[float | None] = ()) -> "ReadableTree":
        """`text` is what the tokens spell, with any white space. By default it is the tree's own."""
        places = [place for place, character in enumerate(text or tree.text) if not character.isspace()]
        rows = zip_longest(tree.words, _spans(tree), confidences)
        words = [
            PlacedWord.of(word, number, places[start], places[end - 1] + 1, confidence)
            for number, (word, (start, end), confidence) in enumerate(rows, 1)
        ]
        return cls(words, tree.comments, tree.multiwords, tree.empty_nodes)

    @property
    def sentences(self) -> list["ReadableTree"]:
        """A tree for each root. Its words are numbered from 1, and keep their places in the whole text."""
        originals, found = iter(self.words), []
        for part in in_form(self.copy(), "split") if self.words else []:
            words = [
                PlacedWord.of(word, number, original.start, original.end, original.confidence)
                for number, (word, original) in enumerate(zip(part.words, originals, strict=False), 1)
            ]
            found.append(ReadableTree(words, part.comments, part.multiwords, part.empty_nodes))
        return found

    def to_conllu(self) -> str:
        """With the empty line that ends a block. A tree without words gives no block."""
        return conllu.write(self) if self.words else ""

    def __eq__(self, other: object) -> bool:
        return self.copy() == other.copy() if isinstance(other, Tree) else NotImplemented

    def __repr__(self) -> str:
        return f"<Tree {self.text!r}>"

    def __str__(self) -> str:
        """The text, and a table of its words without the columns that are blank."""
        columns = [[_cell(word, name) for word in self.words] for name in _SHOWN]
        used = [column for name, column in zip(_SHOWN, columns, strict=True) if name == "form" or set(column) - {BLANK}]
        widths = [max(map(len, column), default=0) for column in used]
        rows = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*used, strict=True))
        return "\n".join([self.text, *rows])

    def _repr_html_(self) -> str:
        from treecreeper.ud.drawing import as_svg

        return f'<div style="overflow-x: auto">{as_svg(self) if self.words else ""}</div>'

"""Gathers another parser's sentences into posts. Such a parser cuts a text where it likes, and may not know posts."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from treecreeper.ud.editing.numbering import concatenate, excerpt
from treecreeper.ud.editing.text_edits import reword
from treecreeper.ud.editing.token_edits import merge, set_spacing
from treecreeper.ud.line_breaks import ends_line
from treecreeper.ud.text import addresses, one_line
from treecreeper.ud.tree import BLANK, ROOT, Tree, squeeze

# They tell of the place in the parser's input.
_OF_THE_INPUT = ("SpacesAfter", "SpacesBefore", "SpacesInToken", "TokenRange", "start_char", "end_char")


class Piece(NamedTuple):
    """The words `first` to `last` of a sentence: all of it, or what stood on one line."""

    sentence: Tree
    first: int
    last: int
    text: str

    @property
    def is_whole(self) -> bool:
        return (self.first, self.last) == (1, len(self.sentence.words))


def pieces(sentence: Tree) -> Iterator[Piece]:
    """With a post on each line of its input, a parser may run two posts into one sentence."""
    tokens = list(sentence.tokens())
    ends = [place for place, token in enumerate(tokens, 1) if ends_line(token.cells)]
    for start, end in pairwise(sorted({0, *ends, len(tokens)})):
        text = "".join(token.cells.with_space for token in tokens[start:end]).rstrip(" ")
        yield Piece(sentence, tokens[start].first, tokens[end - 1].last, text)


def _part(sentence: Tree, first: int, last: int) -> Tree:
    """A word whose head is in another post becomes a root."""
    whole = sentence.copy()
    for word in whole.words[first - 1 : last]:
        if word.head and not first <= word.head <= last:
            word.head, word.deprel = 0, ROOT
    return excerpt(whole, first, last)


def _keep_whole(tree: Tree, start: int, end: int) -> None:
    """Makes one word of the tokens between two offsets that count no spaces."""
    tokens = [token for token in tree.tokens() if token.end > start and token.start < end]
    for token in reversed(tokens):
        if token.last > token.first:
            merge(tree, token.first, token.last)
    first = tokens[0].first
    if len(tokens) > 1:
        merge(tree, first, first + len(tokens) - 1)
    address = tree.words[first - 1]
    if address.lemma == BLANK and any(word.lemma != BLANK for word in tree.words):
        address.lemma = address.form


def _mend_addresses(tree: Tree, text: str) -> None:
    """A parser that was not trained on posts cuts handles and links to pieces, and no parser knows our pseudonyms."""
    for address in addresses(text):
        if squeeze(address.text) == address.text:
            start = len(squeeze(text[: address.start]))
            _keep_whole(tree, start, start + len(address.text))


def as_post(run: Sequence[Piece], text: str) -> Tree:
    """One tree of these pieces that spells `text`, which may differ from them in spacing or in some words."""
    by_sentence = (list(group) for _, group in groupby(run, lambda piece: id(piece.sentence)))
    tree = reduce(concatenate, (_part(each[0].sentence, each[0].first, each[-1].last) for each in by_sentence))
    for cells in (*tree.words, *(token.cells for token in tree.multiwords)):
        for name in _OF_THE_INPUT:
            cells.set_misc(name, None)
    read = " ".join(piece.text for piece in run)
    own = text if squeeze(read) == squeeze(text) else read
    set_spacing(tree.tokens(), own)
    tree.set_comment("text", one_line(own))
    tree = reword(tree, text)
    _mend_addresses(tree, text)
    return tree

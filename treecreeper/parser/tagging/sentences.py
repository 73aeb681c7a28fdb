"""What a tagger learns from."""

from collections.abc import Sequence
from typing import NamedTuple

from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.tree import BLANK


class Tagged(NamedTuple):
    pieces: list[str]
    tags: list[str]
    auxiliary: bool

    @property
    def is_complete(self) -> bool:
        return BLANK not in self.tags


def tagged_sentences(treebanks: Sequence[Treebank]) -> list[Tagged]:
    return [
        Tagged(pieces_of(tree), [word.upos for word in tree.words], index > 0)
        for index, treebank in enumerate(treebanks)
        for tree in treebank.trees
    ]

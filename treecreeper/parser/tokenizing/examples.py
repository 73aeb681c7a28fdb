"""What the tokenizer learns from: gold texts and variants of them, with a class for each unit."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import read_units
from treecreeper.parser.tokenizing.decoding import INSIDE, JOINED, MULTIWORD, MULTIWORD_PIECE, PIECE, TOKEN
from treecreeper.parser.tokenizing.multiwords import forms_in, pieces
from treecreeper.parser.tokenizing.variants import typed_variant
from treecreeper.ud.text import UNSPACED, addresses, one_line
from treecreeper.ud.tree import Token, Tree, squeeze

_NOT_CLASSIFIED = -100
UNITS_PER_WORD = 6
_DROPPABLE = re.compile(r'[.,!?:;)"…/~*|-] [^\W\d]|[^\W\d] [.,!?:;("…/~*|-]|[.,!?:…] ["(:/<-]')
_CROWDED_SHARE = 0.3
# Of a treebank's words. Fewer are faces and quoted names.
_UNSPACED_SHARE = 0.005


@dataclass(slots=True)
class TokenizerExample:
    features: NDArray[np.int32]
    labels: NDArray[np.int64]
    auxiliary: bool

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def words(self) -> int:
        return max(1, len(self.labels) // UNITS_PER_WORD)


def _crowded(text: str, chance: random.Random) -> str:
    """The text as a hasty writer would have it, with some of the spaces beside punctuation left out."""
    chunks = text.split(" ")
    for place, (left, right) in enumerate(pairwise(list(chunks))):
        drops = _DROPPABLE.fullmatch(f"{left[-1:]} {right[:1]}") and chance.random() < _CROWDED_SHARE
        # An address would swallow what follows it.
        if not drops or any(addresses(left)):
            chunks[place] += " "
    return "".join(chunks)


def _labels(tree: Tree, token: Token, settings: TokenizerSettings) -> Iterator[tuple[int, int]]:
    """The classes other than `INSIDE`, each with its offset in the token without its spaces."""
    form, words = token.cells.form, forms_in(tree, token)
    if not settings.any_script:
        yield 0, MULTIWORD if len(words) > 1 else TOKEN
        return
    yield from ((offset, JOINED) for offset in accumulate(map(len, form.split()[:-1])))
    offset = 0
    for piece, its_words in pieces(squeeze(form), words):
        single, several = (PIECE, MULTIWORD_PIECE) if offset else (TOKEN, MULTIWORD)
        yield offset, several if len(its_words) > 1 else single
        offset += len(piece)


def fitted_to(settings: TokenizerSettings, trees: Sequence[Tree]) -> TokenizerSettings:
    """Without `any_script` if the trees have no use for it, as a tokenizer is then faster and errs less."""
    forms = [word.form for tree in trees for word in tree.words]
    unspaced = sum(1 for form in forms if not form.isascii() and regex.search(UNSPACED, form))
    labels = (label for tree in trees for token in tree.tokens() for _, label in _labels(tree, token, settings))
    if unspaced > _UNSPACED_SHARE * len(forms) or any(label not in (TOKEN, MULTIWORD) for label in labels):
        return settings
    return settings.model_copy(update={"any_script": False})


def examples(trees: Sequence[Tree], settings: TokenizerSettings, *, auxiliary: bool) -> list[TokenizerExample]:
    if not trees:
        return []
    chance = random.Random(len(trees))
    varied = chance.sample(trees, int(len(trees) * settings.variants)) if settings.variants else []
    trees = [*trees, *(typed_variant(tree, chance) for tree in varied)]
    texts = [one_line(tree.text) for tree in trees]
    crowded = [(tree, _crowded(text, chance)) for tree, text in zip(trees, texts, strict=True)]
    if extra := [pair for pair, text in zip(crowded, texts, strict=True) if pair[1] != text]:
        trees, texts = [*trees, *(tree for tree, _ in extra)], [*texts, *(text for _, text in extra)]
    units = read_units(texts, settings)
    visible = np.flatnonzero([not character.isspace() for character in units.text])
    by_character = np.full(len(units.text), INSIDE)
    seen = 0
    for tree in trees:
        for token in tree.tokens():
            for offset, label in _labels(tree, token, settings):
                by_character[visible[seen + token.start + offset]] = label
        seen += token.end
    labels = np.where(units.is_space, _NOT_CLASSIFIED, by_character[units.offsets])
    return [
        TokenizerExample(units.features[start:end], labels[start:end], auxiliary)
        for start, end in pairwise(units.bounds)
    ]

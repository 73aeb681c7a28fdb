"""From the tokenizer network's scores to tokens. It needs no torch, so any runtime can supply the network."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.batching import batches
from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import read_units
from treecreeper.parser.tokenizing.multiwords import Expansions, expand
from treecreeper.ud.tree import BLANK, NO_SPACE, Multiword, Tree, Word

INSIDE, TOKEN, MULTIWORD = range(3)
_BATCH_UNITS = 8192
# From hashed features, [texts, units, features], to logits, [texts, units, classes].
Network = Callable[[NDArray[np.int32]], NDArray[np.float32]]


def tokenize(texts: Sequence[str], settings: TokenizerSettings, network: Network, expansions: Expansions) -> list[Tree]:
    """Unannotated trees for texts that are single lines, none of them empty."""
    units = read_units(texts, settings.rows)
    logits = np.empty((len(units.offsets), 3), np.float32)
    sizes = np.diff(units.bounds).tolist()
    for batch in batches(sizes, _BATCH_UNITS):
        places = units.bounds[batch][:, None] + np.arange(sizes[batch[0]])
        logits[places] = network(units.features.take(places, axis=0))
    inside, plain, multiword = logits.T
    opens = units.must_start | (np.maximum(plain, multiword) > inside) & ~units.is_space
    edges = np.flatnonzero(opens | units.is_space)
    is_start = opens[edges[:-1]]
    starts, ends = edges[:-1][is_start], edges[1:][is_start]
    text = units.text
    spans = zip(units.offsets[starts].tolist(), units.offsets[ends].tolist(), strict=True)
    words = [
        Word(text[start:end], misc=BLANK if spaced else NO_SPACE)
        for (start, end), spaced in zip(spans, units.is_space[ends].tolist(), strict=True)
    ]
    firsts = np.searchsorted(starts, units.bounds).tolist()
    trees = [Tree(words[firsts[i] : firsts[i + 1]], [f"# text = {text}"]) for i, text in enumerate(texts)]
    if expansions:
        marked = np.flatnonzero((multiword > plain)[starts])[::-1]
        for index, owner in zip(marked.tolist(), np.searchsorted(firsts, marked, "right") - 1, strict=True):
            _expand_token(trees[owner], index - firsts[owner], expansions)
    return trees


def _expand_token(tree: Tree, index: int, expansions: Expansions) -> None:
    """Tokens are expanded from the right, so all multiword tokens so far come after this one."""
    token = tree.words[index]
    forms = expand(token.form, expansions)
    if added := len(forms) - 1:
        tree.words[index : index + 1] = map(Word, forms)
        later = [Multiword(other.first + added, other.last + added, other.cells) for other in tree.multiwords]
        tree.multiwords = [Multiword(index + 1, index + 1 + added, token), *later]

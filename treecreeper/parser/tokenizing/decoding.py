"""From the tokenizer network's scores to tokens. It needs no torch, so any runtime can supply the network."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from treecreeper.parser.batching import batches
from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import Units, read_units
from treecreeper.parser.tokenizing.multiwords import Expansions, expand
from treecreeper.ud.line_breaks import breaks_in_text, set_breaks
from treecreeper.ud.text import one_line
from treecreeper.ud.tree import NO_SPACE, Multiword, Tree, Word

# What starts at a unit: nothing; a token; the piece of a token after a prefix; or its rest after a space.
# The two multiword classes start a piece that stands for several words.
INSIDE, TOKEN, MULTIWORD, PIECE, MULTIWORD_PIECE, JOINED = range(6)
# Few enough for the arrays to stay in the processor's cache.
_BATCH_UNITS, _GROUP_TEXTS = 2048, 400
# From hashed features, [texts, units, features], to logits, [texts, units, classes].
Network = Callable[[NDArray[np.int32]], NDArray[np.float32]]


def count_classes(settings: TokenizerSettings) -> int:
    return 1 + (JOINED if settings.any_script else MULTIWORD)


def _classify(units: Units, settings: TokenizerSettings, network: Network) -> NDArray[np.int64]:
    """Each unit's best class among those that it can have."""
    logits = np.empty((len(units.offsets), count_classes(settings)), np.float32)
    sizes = np.diff(units.bounds).tolist()
    for batch in batches(sizes, _BATCH_UNITS):
        places = units.bounds[batch][:, None] + np.arange(sizes[batch[0]])
        logits[places] = network(units.features.take(places, axis=0))
    inside, plain, multiword, *others = logits.T
    as_start = np.maximum(plain, multiword)
    classes = np.where(multiword > plain, MULTIWORD, TOKEN) * (units.must_start | (as_start > inside))
    if others:
        piece, multiword_piece, joined = others
        is_piece = (np.maximum(piece, multiword_piece) > np.maximum(as_start, inside)) & ~units.must_start
        classes[is_piece] = np.where(multiword_piece > piece, MULTIWORD_PIECE, PIECE)[is_piece]
        classes[units.may_join & (joined > as_start)] = JOINED
    classes[units.is_space] = INSIDE
    return classes


def tokenize(texts: Sequence[str], settings: TokenizerSettings, network: Network, expansions: Expansions) -> list[Tree]:
    """Unannotated trees for texts as `in_lines` gives them, none of them empty."""
    found = dict[int, Tree]()
    for group in chunked(sorted(range(len(texts)), key=lambda index: len(texts[index])), _GROUP_TEXTS):
        trees = _tokenize_group([texts[index] for index in group], settings, network, expansions)
        found.update(zip(group, trees, strict=True))
    return [found[index] for index in range(len(texts))]


def _tokenize_group(
    texts: Sequence[str], settings: TokenizerSettings, network: Network, expansions: Expansions
) -> list[Tree]:
    units = read_units(texts, settings)
    classes = _classify(units, settings, network)
    opens = (classes == TOKEN) | (classes == MULTIWORD)
    edges = np.flatnonzero(opens | units.is_space & ~np.roll(classes == JOINED, -1))
    is_start = opens[edges[:-1]]
    starts, ends = edges[:-1][is_start], edges[1:][is_start]
    text = units.text
    spans = zip(units.offsets[starts].tolist(), units.offsets[ends].tolist(), strict=True)
    words = [
        Word(text[start:end]) if spaced else Word(text[start:end], misc=NO_SPACE)
        for (start, end), spaced in zip(spans, units.is_space[ends].tolist(), strict=True)
    ]
    firsts = np.searchsorted(starts, units.bounds).tolist()
    trees = [Tree(words[firsts[i] : firsts[i + 1]], [f"# text = {text}"]) for i, text in enumerate(texts)]
    if expansions:
        marks = np.flatnonzero((classes >= MULTIWORD) & (classes <= MULTIWORD_PIECE))
        marked = np.unique(np.searchsorted(starts, marks, "right") - 1)[::-1]
        for index, owner in zip(marked.tolist(), np.searchsorted(firsts, marked, "right") - 1, strict=True):
            start, end = starts[index], ends[index]
            offsets = units.offsets[start : end + 1].tolist()
            forms = _forms(text, offsets, classes[start:end].tolist(), expansions)
            _expand_token(trees[owner], index - firsts[owner], forms)
    for tree, post in zip(trees, texts, strict=True):
        if "\n" in post:
            tree.set_comment("text", one_line(post))
            set_breaks(tree, breaks_in_text(post))
    return trees


def _forms(text: str, offsets: list[int], classes: list[int], expansions: Expansions) -> list[str]:
    """The words of one token. `offsets` are those of its units, and its end."""
    # UD allows no space in a multiword token.
    if JOINED in classes:
        return [text[offsets[0] : offsets[-1]]]
    forms = []
    for start, end in pairwise([*(place for place, each in enumerate(classes) if each != INSIDE), len(classes)]):
        piece = text[offsets[start] : offsets[end]]
        forms += expand(piece, expansions) if classes[start] in (MULTIWORD, MULTIWORD_PIECE) else [piece]
    return forms


def _expand_token(tree: Tree, index: int, forms: list[str]) -> None:
    """Tokens are expanded from the right, so all multiword tokens so far come after this one."""
    token = tree.words[index]
    if added := len(forms) - 1:
        tree.words[index : index + 1] = map(Word, forms)
        later = [Multiword(other.first + added, other.last + added, other.cells) for other in tree.multiwords]
        tree.multiwords = [Multiword(index + 1, index + 1 + added, token), *later]

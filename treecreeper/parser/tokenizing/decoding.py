"""From the tokenizer network's scores to tokens. It needs no torch, so any runtime can supply the network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from more_itertools import constrained_batches
from numpy.typing import NDArray

from treecreeper.parser.batching import batches
from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import PADDING_STEP, Units, read_units
from treecreeper.parser.tokenizing.multiwords import Expansions, expand

# What starts at a unit: nothing; a token; the piece of a token after a prefix; or its rest after a space.
# The two multiword classes start a piece that stands for several words.
INSIDE, TOKEN, MULTIWORD, PIECE, MULTIWORD_PIECE, JOINED = range(6)
# Few enough for the arrays to stay in the processor's cache.
_BATCH_UNITS, _GROUP_CHARACTERS = 2048, 32768
# From hashed features, [texts, units, features], to logits, [texts, units, classes].
Network = Callable[[NDArray[np.int32]], NDArray[np.float32]]
# A token's form, whether a space follows it, and its words if it has several.
Cut = tuple[str, bool, tuple[str, ...]]
# A text to tokenize, with what stands before it and after it. Each of those meets it at a space, or is empty.
Passage = tuple[str, str, str]


def count_classes(settings: TokenizerSettings) -> int:
    return 1 + (JOINED if settings.any_script else MULTIWORD)


def _best_classes(units: Units, logits: NDArray[np.float32]) -> NDArray[np.int64]:
    """Among those that each unit can have."""
    inside, plain, multiword, *others = logits.T
    as_start = np.maximum(plain, multiword)
    classes: NDArray[np.int64] = np.where(multiword > plain, MULTIWORD, TOKEN) * (
        units.must_start | (as_start > inside)
    )
    if others:
        piece, multiword_piece, joined = others
        is_piece = (np.maximum(piece, multiword_piece) > np.maximum(as_start, inside)) & ~units.must_start
        classes[is_piece] = np.where(multiword_piece > piece, MULTIWORD_PIECE, PIECE)[is_piece]
        classes[units.may_join & (joined > as_start)] = JOINED
    classes[units.is_space] = INSIDE
    return classes


def _margins(units: Units, logits: NDArray[np.float32], classes: NDArray[np.int64]) -> NDArray[np.float32]:
    """How clear it is whether a token starts at each unit, and whether that has several words."""
    inside, plain, multiword, *_ = logits.T
    of_start = np.where(units.must_start | units.is_space, np.inf, np.abs(np.maximum(plain, multiword) - inside))
    return np.where(classes == INSIDE, of_start, np.minimum(of_start, np.abs(plain - multiword)))


@dataclass
class Cutter:
    settings: TokenizerSettings
    network: Network
    expansions: Expansions

    def cut(
        self, passages: Sequence[Passage], padding_step: int = PADDING_STEP
    ) -> tuple[list[tuple[Cut, ...]], list[float]]:
        """Each passage's tokens, and the least margin by which the network chose them, on the log scale."""
        texts = [*map("".join, passages)]
        lengths = [*map(len, texts)]
        tokens: list[tuple[Cut, ...]] = [()] * len(texts)
        margins = np.empty(len(texts))
        by_length = sorted(range(len(texts)), key=lengths.__getitem__)
        for group in constrained_batches(by_length, _GROUP_CHARACTERS, get_len=lengths.__getitem__, strict=False):
            units = read_units([texts[index] for index in group], self.settings, padding_step)
            # Each text stands between two spaces.
            ends = np.cumsum([lengths[index] + 2 for index in group]) - 1
            ends -= [len(passages[index][2]) for index in group]
            starts = ends - [len(passages[index][1]) for index in group]
            spans = units.offsets.searchsorted(np.stack([starts, ends], axis=1))
            found, margins[list(group)] = self._cut_units(units, spans)
            for index, own in zip(group, found, strict=True):
                tokens[index] = own
        return tokens, margins.tolist()

    def _logits(self, units: Units) -> NDArray[np.float32]:
        logits = np.empty((len(units.offsets), count_classes(self.settings)), np.float32)
        sizes = np.diff(units.bounds).tolist()
        for batch in batches(sizes, _BATCH_UNITS):
            places = units.bounds[batch][:, None] + np.arange(sizes[batch[0]])
            logits[places] = self.network(units.features.take(places, axis=0))
        return logits

    def _cut_units(self, units: Units, spans: NDArray[np.int64]) -> tuple[list[tuple[Cut, ...]], NDArray[np.float32]]:
        """`spans` are [passages, 2]: the first unit of each, and the space after its last."""
        logits = self._logits(units)
        classes = _best_classes(units, logits)
        margins = np.minimum.reduceat(_margins(units, logits, classes), spans.ravel())[::2]
        opens = (classes == TOKEN) | (classes == MULTIWORD)
        edges = np.flatnonzero(opens | units.is_space & ~np.roll(classes == JOINED, -1))
        is_in_span = np.searchsorted(spans.ravel(), edges[:-1], "right") % 2 == 1
        is_start = opens[edges[:-1]] & is_in_span
        starts, ends = edges[:-1][is_start], edges[1:][is_start]
        text = units.text
        columns = units.offsets[starts].tolist(), units.offsets[ends].tolist(), units.is_space[ends].tolist()
        tokens: list[Cut] = [(text[start:end], spaced, ()) for start, end, spaced in zip(*columns, strict=True)]
        if self.expansions:
            marks = np.cumsum((classes >= MULTIWORD) & (classes <= MULTIWORD_PIECE))
            for index in np.flatnonzero(marks[ends - 1] > marks[starts - 1]).tolist():
                start, end = starts[index], ends[index]
                forms = _forms(
                    text, units.offsets[start : end + 1].tolist(), classes[start:end].tolist(), self.expansions
                )
                if len(forms) > 1:
                    tokens[index] = *tokens[index][:2], tuple(forms)
        in_order = tuple(tokens)
        firsts, lasts = np.searchsorted(starts, spans.T).tolist()
        return [in_order[first:last] for first, last in zip(firsts, lasts, strict=True)], margins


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

"""New trees from old ones, by swapping phrases of one kind (Shi, Livescu and Gimpel 2021).

From a few trees a large network learns each sentence by heart. Swapped phrases make it learn the phrases instead.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, cycle, islice
from typing import NamedTuple

import numpy as np

from treecreeper.parser.graph.targets import Targets
from treecreeper.ud.tree import find_cycle

Sentence = tuple[list[str], Targets]
_SWAPS = 3
# A phrase is picked by its length, up to this. Otherwise most swaps would be of single words.
_HEAVIEST = 4


class _Phrase(NamedTuple):
    """A word with all that depends on it, in places from 0."""

    head: int
    start: int
    end: int
    # Its relation, its head's tag, and whether it stands before its governor.
    kind: tuple[int, int, bool]


def _phrases(targets: Targets) -> list[_Phrase]:
    """Those without gaps, and not the roots."""
    heads = targets["head"][:, 0].tolist()
    members = [[place] for place in range(len(heads))]
    for place, head in enumerate(heads):
        while head:
            members[head - 1].append(place)
            head = heads[head - 1]
    kinds = zip(targets["deprel"][:, 0, 0].tolist(), targets["upos"][:, 0].tolist(), strict=True)
    return [
        _Phrase(place, min(inside), max(inside) + 1, (relation, tag, heads[place] > place))
        for place, (inside, (relation, tag)) in enumerate(zip(members, kinds, strict=True))
        if heads[place] and max(inside) - min(inside) < len(inside)
    ]


def _swapped(sentence: Sentence, old: _Phrase, donor: Sentence, new: _Phrase) -> Sentence:
    (pieces, targets), (donor_pieces, donor_targets) = sentence, donor
    outer, inner = targets.copy(), donor_targets[new.start : new.end].copy()
    outer["head"][outer["head"] > old.end] += len(inner) - (old.end - old.start)
    inner["head"][:, 0] += old.start - new.start
    inner["head"][new.head - new.start] = outer["head"][old.head]
    return (
        pieces[: old.start] + donor_pieces[new.start : new.end] + pieces[old.end :],
        np.concatenate([outer[: old.start], inner, outer[old.end :]]),
    )


def _is_whole_tree(targets: Targets) -> bool:
    return bool(targets["head_weight"][:, 0].all()) and not find_cycle(targets["head"][:, 0].tolist())


def recombine(
    sentences: Sequence[Sentence], count: int, longest: int, seed: int, also_from: Sequence[Sentence] = ()
) -> list[Sentence]:
    """`count` variants, of each sentence in turn. One that lacks a head stays as it is, and gives no phrases."""
    chance = random.Random(seed)
    is_whole = [_is_whole_tree(targets) for _, targets in sentences]
    donors = defaultdict(list)
    for sentence in (*compress(sentences, is_whole), *also_from):
        for phrase in _phrases(sentence[1]):
            donors[phrase.kind].append((sentence, phrase))

    def vary(sentence: Sentence) -> Sentence:
        for _ in range(_SWAPS):
            if phrases := [phrase for phrase in _phrases(sentence[1]) if phrase.kind in donors]:
                (old,) = chance.choices(phrases, [min(each.end - each.start, _HEAVIEST) for each in phrases])
                varied = _swapped(sentence, old, *chance.choice(donors[old.kind]))
                sentence = varied if len(varied[0]) <= longest else sentence
        return sentence

    turns = islice(cycle(zip(sentences, is_whole, strict=True)), count)
    return [vary(sentence) if whole else sentence for sentence, whole in turns]

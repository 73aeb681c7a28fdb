"""Finds a projection's most fluent orders by beam search, in time that grows with a power of its size."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from treecreeper.parser.aids.ngrams import EDGE, Context, NgramModel
from treecreeper.parser.scrambling.projections import Projection, moving

# For each order of S, O and V. With up to four blocks that move, nothing is pruned.
_BEAM = 24


class _Path(NamedTuple):
    score: float
    blocks: tuple[int, ...]
    context: Context


def fluent_orders(projection: Projection, words: Sequence[str], model: NgramModel) -> dict[str, list[Projection]]:
    """For each order of S, O and V, the k new arrangements of the lowest perplexity, the best last.

    k is the number of blocks that move. All arrangements have the same words, so probability ranks them alike.
    """
    count, reach = moving(projection), len(model.start)
    texts = [words[block.words.start - 1 : block.words.stop - 1] for block in projection]
    free = [index for index, block in enumerate(projection) if block.moves]

    @cache
    def gain(context: Context, index: int) -> tuple[float, Context]:
        """What the context adds to a block's own probability, so that paths through different blocks compare."""
        opening = texts[index][:reach]
        return model.follow(context, opening)[0] - model.follow((), opening)[0], (*context, *texts[index])[-reach:]

    opening = (*model.start, *words[: projection[0].words.start - 1])[-reach:]
    beams = {"": [_Path(0, (), opening)]}
    for slot, block in enumerate(projection):
        grown = defaultdict(list)
        for roles, paths in beams.items():
            for path in paths:
                for index in free if block.moves else [slot]:
                    if index not in path.blocks:
                        score, context = gain(path.context, index)
                        longer = _Path(path.score + score, (*path.blocks, index), context)
                        grown[roles + projection[index].roles].append(longer)
        beams = {roles: heapq.nlargest(_BEAM, paths) for roles, paths in grown.items()}
    rest, unchanged = [*words[projection[-1].words.stop - 1 :], EDGE][:reach], tuple(range(len(projection)))
    found = {}
    for roles, paths in beams.items():
        ranked = sorted((path.score + model.follow(path.context, rest)[0], path.blocks) for path in paths)
        found[roles] = [tuple(projection[i] for i in order) for _, order in ranked if order != unchanged][-count:]
    return {roles: [*orders] for roles, orders in found.items() if orders}

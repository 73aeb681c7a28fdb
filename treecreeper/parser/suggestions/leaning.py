"""Our model's probabilities as alternatives to a tree that another parser made."""

from dataclasses import replace

import numpy as np

from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.tree import BLANK, Tree

# A word's head, relation and tag are weighed together, and must stay the likeliest even where our model differs.
_TRUST = 0.85


def leaning_to(tree: Tree, ours: Probabilities) -> Probabilities:
    """The tree's labels may be new to our model."""
    tag_names = list(dict.fromkeys([*ours.tag_names, *(word.upos for word in tree.words if word.upos != BLANK)]))
    relation_names = list(dict.fromkeys([*ours.relation_names, *(word.deprel for word in tree.words if word.head)]))
    new_tags, new_relations = len(tag_names) - len(ours.tag_names), len(relation_names) - len(ours.relation_names)
    tags = np.pad(ours.tags, ((0, 0), (0, new_tags)))
    fit = np.pad(ours.tag_given_relation, ((0, new_relations), (0, new_tags)), constant_values=1 / len(tag_names))
    arcs, ids, shares = ours.arcs.copy(), ours.relation_ids.copy(), ours.relations.copy()
    for index, word in enumerate(tree.words):
        if word.upos != BLANK:
            tags[index] *= 1 - _TRUST
            tags[index, tag_names.index(word.upos)] += _TRUST
        if word.head is not None:
            arcs[index] *= 1 - _TRUST
            arcs[index, word.head] += _TRUST
        if word.head:
            arc, relation = (index, word.head), relation_names.index(word.deprel)
            weights = dict(zip(ids[arc].tolist(), shares[arc] * (1 - _TRUST), strict=True))
            weights[relation] = weights.get(relation, 0) + _TRUST
            best = sorted(weights, key=lambda each: -weights[each])[: len(ids[arc])]
            shares[arc] = 0
            ids[arc][: len(best)], shares[arc][: len(best)] = best, [weights[each] for each in best]
    return replace(
        ours,
        tag_names=tag_names,
        relation_names=relation_names,
        arcs=arcs,
        tags=tags,
        relation_ids=ids,
        relations=shares,
        tag_given_relation=fit,
    )

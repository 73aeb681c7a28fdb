from itertools import product

import networkx
import numpy as np
import pytest

from treecreeper.parser.suggestions.decoding import are_trees, best_tree
from treecreeper.ud.tree import find_cycle


def total(scores, heads):
    return scores[np.arange(len(heads)), list(heads)].sum()


@pytest.mark.parametrize("single_root", [False, True])
@pytest.mark.parametrize("fixed", [{}, {2: 4}, {1: 0, 3: 2}])
def test_equals_enumeration(single_root, fixed):
    every = list(product(range(5), repeat=4))
    trees = [h for h in every if not find_cycle(list(h)) and (h.count(0) == 1 or not single_root)]
    assert are_trees(np.array(every), single_root=single_root).tolist() == [h in trees for h in every]
    allowed = [h for h in trees if all(h[word - 1] == head for word, head in fixed.items())]
    for scores in np.random.default_rng(0).normal(size=(50, 4, 5)):
        assert tuple(best_tree(scores, single_root=single_root, fixed=fixed)) == max(
            allowed, key=lambda h: total(scores, h)
        )


def test_equals_networkx_on_long_sentences():
    for scores in np.random.default_rng(1).normal(size=(10, 20, 21)):
        graph = networkx.DiGraph()
        graph.add_weighted_edges_from((h, d + 1, scores[d, h] + 99) for d in range(20) for h in range(21) if h != d + 1)
        oracle = [head for head, _ in sorted(networkx.maximum_spanning_arborescence(graph).edges, key=lambda e: e[1])]
        assert best_tree(scores, single_root=False) == oracle

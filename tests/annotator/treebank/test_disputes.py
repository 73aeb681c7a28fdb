from itertools import permutations

from testkit.support import tree_of
from treecreeper.annotator.treebank import disputes


def test_a_tie_gives_gold_one_annotators_whole_analysis():
    trees = [tree_of(f"the/{word} owls/NOUN/3/nsubj hoot/VERB/0/root") for word in ("ADV/3/advmod", "DET/2/det")]
    for rivals in permutations(trees):
        word = disputes.merge(rivals, single_root=True, root_relation="root").tree.words[0]
        assert word in [tree.words[0] for tree in trees]

import random
from itertools import permutations

from testkit.support import tree_of
from treecreeper.annotator.treebank import disputes


def test_a_tie_gives_gold_one_annotators_whole_analysis():
    trees = [tree_of(f"the/{word} owls/NOUN/3/nsubj hoot/VERB/0/root") for word in ("ADV/3/advmod", "DET/2/det")]
    for rivals in permutations(trees):
        word = disputes.merge(rivals, single_root=True, root_relation="root").tree.words[0]
        assert word in [tree.words[0] for tree in trees]


def merged(rivals):
    return disputes.merge(rivals, single_root=False, root_relation="root").tree


def random_tree(chance):
    order = chance.sample(range(1, 7), 6)
    head_of = {word: chance.choice([0, *order[:place]]) for place, word in enumerate(order)}
    tree = tree_of(" ".join(f"w{n}/X/{head_of[n]}/{'dep' if head_of[n] else 'root'}" for n in range(1, 7)))
    for word in tree.words:
        word.upos, word.lemma, word.feats = (chance.choice(values) for values in (["NOUN", "PUNCT"], "ab", "_x"))
        word.deprel = chance.choice(["obj", "punct"]) if word.head else "root"
    return tree


def test_every_word_starts_as_one_annotator_has_it():
    chance = random.Random(0)
    for _ in range(200):
        rivals = [random_tree(chance) for _ in range(chance.randint(2, 7))]
        for word, *given in zip(merged(rivals).words, *(rival.words for rival in rivals), strict=True):
            assert word in given


def test_a_majority_wins_and_all_ties_go_to_one_annotator():
    chance = random.Random(0)
    for _ in range(50):
        one, other = random_tree(chance), random_tree(chance)
        assert merged([one, other]) == one
        assert merged([one, other, other]) == other


def test_enhanced_arcs_are_compared_across_other_tokens():
    whole = tree_of("gonna/AUX/2/aux sing/VERB/0/root owls/NOUN/2/nsubj")
    apart = tree_of("gon/AUX/3/aux na/PART/3/mark sing/VERB/0/root owls/NOUN/3/nsubj")
    apart.words[3].deps = "3:nsubj|3:obj"
    assert disputes.opinions(whole, apart)[3].deps == "2:nsubj|2:obj"

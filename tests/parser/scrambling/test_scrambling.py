import json
import math
from collections import Counter
from itertools import permutations

import pytest

from testkit.scrambled_speech import clause, treebank, written
from testkit.support import case_tree, corpus, forms, run, tree_of
from treecreeper.parser.aids.ngrams import EDGE, NgramModel
from treecreeper.parser.scrambling.projections import projections, word_order
from treecreeper.parser.scrambling.search import fluent_orders
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.ud import conllu
from treecreeper.ud.analysis.word_order import ORDERS, count_orders
from treecreeper.ud.conventions.scheme import Clauses, parse_scheme, scheme_source
from treecreeper.ud.editing.reordering import reordered
from treecreeper.ud.synthetic import is_synthetic, original_text
from treecreeper.ud.tree import Multiword, Word

COMPLEMENT = (
    "ram/NOUN/3/nsubj kal/ADV/3/advmod kaha/VERB/0/root ki/SCONJ/7/mark mala/NOUN/7/nsubj phal/NOUN/7/dobj "
    "khati/VERB/3/dobj hai/AUX/7/aux+ ./PUNCT/7/punct"
)


def arcs(tree):
    return Counter((word.form, word.deprel, word.head and tree.words[word.head - 1].form) for word in tree.words)


def many_variants(tree, **settings):
    return scramble([tree] * 6, Scrambling(**settings))


def test_variants_keep_every_arc_and_are_marked_balanced_and_k_in_number():
    trees = treebank()
    variants, by_text = scramble(trees, Scrambling()), {tree.text: tree for tree in trees}
    assert len(variants) == 4 * len(trees) == len({variant.source_id for variant in variants})
    assert count_orders(variants, Clauses()) == dict.fromkeys(ORDERS, len(variants) // 6)
    for variant in variants:
        assert is_synthetic(variant)
        assert arcs(variant) == arcs(by_text[original_text(variant)])
        assert original_text(variant) != variant.comment("text") == variant.spelling()
    assert len(scramble(trees, Scrambling(trees=7, variants=2))) == 14


def test_the_search_finds_what_enumeration_finds():
    tree, model = clause("ram", "mala", "mara"), NgramModel([*map(forms, treebank()), ["mara", "kal", "ram"]], 3)
    (blocks,), words = projections(tree, Clauses()), forms(tree)

    def score(order):
        return model.score([words[number - 1] for number in word_order(len(words), [order])])

    others = [(*order, blocks[-1]) for order in permutations(blocks[:-1])][1:]
    for roles, found in (best := fluent_orders(blocks, words, model)).items():
        scores = sorted(score(order) for order in others if "".join(block.roles for block in order) == roles)
        assert [*map(score, found)] == pytest.approx(scores[-4:])
    assert set(best) == set(ORDERS)


def test_the_language_model_is_a_distribution():
    model = NgramModel(["abca", "abd", "cc"], 3)
    for context in (model.start, ("a", "b"), ("x", "y")):
        assert math.isclose(sum(model.probability(context, symbol) for symbol in [*"abcd", EDGE, "unseen"]), 1)


def test_a_verb_with_many_dependents_is_scrambled():
    tree = tree_of(" ".join([*(f"w{n}/NOUN/21/obl" for n in range(20)), "go/VERB/0/root"]))
    assert len({variant.text for variant in scramble([tree], Scrambling())}) == 21


def test_a_complement_clause_stays_in_place_and_is_scrambled_inside():
    tree = tree_of(COMPLEMENT)
    assert count_orders([tree], Clauses()) == {"SOV": 1}
    variants = many_variants(tree)
    assert set(count_orders(variants, Clauses())) == set(ORDERS) - {"SOV"}
    for variant in variants:
        assert forms(variant)[3] == "ki"
        assert "khati hai" in variant.text
        assert variant.text.endswith(".")
        assert " ." not in variant.text


def test_a_lifted_arc_is_restored():
    tree = tree_of("ram/NOUN/3/nsubj phal/NOUN/3/obj khata/VERB/0/root jo/PRON/5/nsubj gira/VERB/2/acl")
    assert all(arcs(variant) == arcs(tree) for variant in many_variants(tree))


def test_multiword_tokens_stay_whole_and_a_comma_goes_with_its_phrase():
    tree = tree_of("ieri/ADV/4/advmod+ ,/PUNCT/4/punct Ada/PROPN/4/nsubj vide/VERB/0/root lo/PRON/4/obj")
    tree.multiwords = [Multiword(4, 5, Word("videlo"))]
    texts = {conllu.read_tree(conllu.write(variant)).text for variant in many_variants(tree)}
    assert len(texts) > 2
    assert all(sorted(text.split()) == ["Ada", "ieri,", "videlo"] for text in texts)


def test_enhanced_arcs_and_empty_nodes_follow_their_words():
    tree = case_tree("06")
    backwards = list(range(len(tree.words), 0, -1))
    turned = conllu.read_tree(conllu.write(reordered(tree, backwards)))
    assert [word.deps for word in turned.words] != [word.deps for word in reversed(tree.words)]
    assert [word.deps for word in reordered(turned, backwards).words] == [word.deps for word in tree.words]


def test_the_scheme_names_the_labels(tmp_path):
    tree = tree_of("ullu/NN/4/k1 ne/PSP/1/lwg__psp mor/NN/4/k2 dekha/VM/0/main hai/VAUX/4/lwg__vaux")
    file, labels = written(tmp_path / "paninian.conllu", [tree]), parse_scheme(scheme_source("anncorra")).clauses
    assert "name their scheme" in run("scramble", file, status=1)
    variants = list(conllu.read(run("scramble", file, "--scheme", "anncorra").split("\n")))
    assert len(count_orders(variants, labels)) == 3
    assert all("dekha hai" in variant.text and "ullu ne" in variant.text for variant in variants)


def test_text_that_the_user_names_decides_among_orders(tmp_path):
    file = written(tmp_path / "one.conllu", [tree_of("a/ADV/4/advmod b/ADV/4/advmod c/ADV/4/advmod go/VERB/0/root")])
    for favourite in ("c go b a", "go b a c"):
        (tmp_path / "text.txt").write_text(f"{favourite}\n" * 5)
        assert (
            conllu.read_tree(run("scramble", file, "--variants", 1, "--text", tmp_path / "text.txt")).text == favourite
        )


def test_synthetic_trees_enter_no_project_and_no_agreement(tmp_path, team):
    trees = treebank()[:2]
    file = written(tmp_path / "mixed.conllu", trees + scramble(trees, Scrambling()))
    assert "8 synthetic trees left out" in team.load(file).summary()
    assert [tweet.text for tweet in team.tweets] == [tree.text for tree in trees]
    assert "8 synthetic trees" in run("agreement", file, file, status=1)


def test_files_and_a_project_are_counted_side_by_side(tmp_path, team):
    team.load([tree_of("we/PRON/2/nsubj see/VERB/0/root birds/NOUN/2/obj")], "a.conllu", split="dev")
    file, chart = written(tmp_path / "news.conllu", treebank()), tmp_path / "orders.svg"
    found = json.loads(run("word-order", file, "--project", "birds", "--json", "--chart", chart))
    assert (found["news.conllu"]["SOV"], found["project"]["SOV"], found["project"]["SVO"]) == (60, 0, 1)
    assert "news.conllu" in chart.read_text()
    assert "100.00" in run("word-order", file)


def test_hindi_newswire_is_verb_final_once_complement_clauses_are_set_aside():
    counts = count_orders(conllu.read_file(corpus("hindi-hdtb/hi-ud-dev.conllu")), Clauses())
    assert counts["SVO"] == 0
    assert counts["SOV"] > 0.9 * counts.total()

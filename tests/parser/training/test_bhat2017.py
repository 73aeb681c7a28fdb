import random
from itertools import product

import numpy as np
import pytest

import treecreeper
from testkit.scrambled_speech import SPELLINGS, clause, in_devanagari, treebank, written
from testkit.support import TINY_RECIPE, heads, run, tree_of
from treecreeper.errors import UserError
from treecreeper.parser.card import read_card
from treecreeper.parser.recipe import Recipe, load_recipe
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.parser.training.evaluation import from_gold_tokens
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.stages import train
from treecreeper.parser.transitions import arc_eager
from treecreeper.parser.transitions.projective import projective
from treecreeper.parser.transitions.pseudo_projective import encode, recover
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.tree import find_cycle

CROSSING = "a/NOUN/3/nsubj b/NOUN/4/obj c/VERB/0/root d/VERB/5/xcomp e/VERB/3/ccomp"


def test_the_oracle_rebuilds_exactly_the_projective_trees():
    for given in (list(each) for each in product(range(5), repeat=4) if not find_cycle(list(each))):
        relations = [number if head else 0 for number, head in enumerate(given, 1)]
        actions, state = arc_eager.oracle(given, relations), arc_eager.Configurations([4], 5)
        assert (actions is not None) == (projective(given) == given)
        if actions:
            for action in actions:
                assert state.allowed()[0, action]
                state.apply(np.array([action]))
            assert (state.heads[0, 1:5].tolist(), state.relations[0, 1:5].tolist()) == (given, relations)


@pytest.mark.parametrize("single_root", [True, False])
def test_any_allowed_path_ends_in_a_tree(single_root):
    chance, lengths = random.Random(1), [1, 2, 5, 9] * 25
    state = arc_eager.Configurations(lengths, 2, single_root=single_root)
    for _ in range(state.steps):
        state.apply(np.array([chance.choice(np.flatnonzero(row)) for row in state.allowed()]))
    for row, length in zip(state.heads.tolist(), lengths, strict=True):
        found = row[1 : length + 1]
        assert min(found) == 0
        assert not find_cycle(found)
        assert found.count(0) == 1 or not single_root


def test_the_features_are_the_top_of_the_stack_the_front_and_their_children():
    state = arc_eager.Configurations([5], 2)
    for action in arc_eager.oracle([2, 0, 2, 5, 2], [1, 0, 1, 1, 1])[:6]:
        state.apply(np.array([action]))
    assert state.features().tolist() == [[3, 2, 0, 5, -1, 1, -1, -1, 3, 2, 4]]


def test_a_lifted_arc_is_recorded_with_its_head_and_path_and_recovered():
    tree = tree_of(CROSSING)
    lifted = encode(tree)
    labels = [word.deprel for word in lifted.words]
    assert (heads(lifted), labels) == ([3, 3, 0, 5, 3], ["nsubj", "obj↑xcomp", "root", "xcomp↓", "ccomp↓"])
    assert recover(heads(lifted), labels) == (heads(tree), [word.deprel for word in tree.words])
    assert recover(heads(lifted), [label.rstrip("↓") for label in labels])[0] == heads(tree)
    assert recover([2, 0], ["obj↑xcomp", "root"]) == ([2, 0], ["obj", "root"])


def small_recipe():
    recipe, quick = (
        load_recipe("bhat2017").model_dump(),
        {"words": 25_000, "epochs": 20, "batch_words": 300, "rate": 0.02},
    )
    for encoder in (recipe["encoder"], recipe["tagger"]["encoder"]):
        encoder.update(character=8, spelled=16, word=8, embedding=32, hidden=16)
    recipe["schedule"] = recipe["tagger"]["schedule"] = quick
    recipe["tokenizer_schedule"]["epochs"], recipe["transitions"]["hidden"] = 1, 32
    return Recipe.model_validate(recipe)


def test_the_recipe_learns_scrambled_and_crossing_trees_from_two_languages(tmp_path):
    hindi, other = treebank(in_devanagari), [tree_of(CROSSING)] * 20
    (tmp_path / "vectors.txt").write_text("राम 1 0\na 1 0\nमाला 0 1\n", encoding="utf-8")
    banks = [Treebank("hindi", hindi + other), Treebank("english", [tree_of("we/PRON/2/nsubj fly/VERB/0/root")])]
    train(
        Plan(small_recipe(), banks, single_root=True, scramble=True, vectors=tmp_path / "vectors.txt"), tmp_path / "m"
    )
    model = treecreeper.load(tmp_path / "m")
    assert [source.role for source in model.card.data] == ["main", "synthetic", "auxiliary", "synthetic"]
    assert model.card.data[0].orders == {"SOV": 60}
    assert from_gold_tokens(model, other[:1]).percentages()["las"] == 100
    variants = scramble(hindi, Scrambling(variants=1), seed=5)
    assert from_gold_tokens(model, variants).percentages()["las"] > 95
    together = model.annotate([tree.without_annotation() for tree in variants[:9]])
    assert together == [model.annotate([tree.without_annotation()])[0] for tree in variants[:9]]
    typed = clause("ram", "mala", "mara")
    for word in typed.words:
        word.set_misc("Norm", SPELLINGS.get(word.form))
    assert from_gold_tokens(model, [typed]).percentages()["las"] == 100


def test_any_recipe_trains_on_variants_and_a_project_shows_their_orders(tmp_path, team):
    file = written(tmp_path / "news.conllu", treebank()[:3])
    run("train", "--train", file, "--recipe", TINY_RECIPE, "--scramble", "--text", file, "--out", tmp_path / "m")
    assert [(source.role, source.trees) for source in read_card(tmp_path / "m").data] == [("main", 3), ("synthetic", 6)]
    run("preannotate", "birds", "--model", tmp_path / "m")
    assert "news.conllu, scrambled" in run("word-order", "--project", "birds")


def test_variants_are_no_dev_data_and_those_of_dev_tweets_are_not_trained_on():
    trees, recipe = treebank()[:2], load_recipe("fast")
    variants = scramble(trees, Scrambling())
    plan, _ = check_data(Plan(recipe, [Treebank("train", variants)], Treebank("dev", trees[:1])))
    assert plan.treebanks[0].trees == variants[4:]
    with pytest.raises(UserError, match="synthetic"):
        check_data(Plan(recipe, [Treebank("train", trees)], Treebank("dev", variants)))

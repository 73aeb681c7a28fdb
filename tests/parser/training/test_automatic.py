from collections import Counter

import pytest

from testkit.support import run, tree_of
from testkit.tiny_bert import tiny_bert
from testkit.tiny_choices import choose_among_tiny
from treecreeper.parser.card import BUNDLED, read_card
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.graph.targets import TargetWriter
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training import automatic, evaluation, pace
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.recombination import recombine
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud import conllu
from treecreeper.ud.tree import find_cycle

TREES = [
    tree_of("il/DET/2/det gatto/NOUN/3/nsubj dorme/VERB/0/root"),
    tree_of("un/DET/3/det gran/ADJ/3/amod lupo/NOUN/4/nsubj vede/VERB/0/root topi/NOUN/4/obj"),
    tree_of("gufi/NOUN/2/nsubj cacciano/VERB/0/root la/DET/4/det lepre/NOUN/2/obj ora/ADV/2/advmod"),
]


def chosen(*copies, **more):
    treebanks = [Treebank("trees", TREES * count) for count in copies]
    return automatic.settle(Plan(load_recipe("fast"), treebanks, language="it", **more), automatic.AUTOMATIC)


@pytest.fixture
def train_file(tmp_path):
    path = tmp_path / "it_boschi-ud-train.conllu"
    path.write_text("".join(map(conllu.write, TREES)), encoding="utf-8")
    return path


def sentences_of(trees):
    treebank = Treebank("trees", trees)
    writer = TargetWriter(Vocabulary().extended([treebank], xpos=False))
    return [(pieces_of(tree), writer.certain(tree, treebank)) for tree in trees]


def arcs(targets):
    tags, heads = targets["upos"][:, 0].tolist(), targets["head"][:, 0].tolist()
    return {
        (tags[place], targets["deprel"][place, 0, 0], tags[head - 1] if head else None, head > place)
        for place, head in enumerate(heads)
    }


def test_recombined_trees_are_new_but_have_only_arcs_that_the_treebank_has():
    sentences = sentences_of(TREES)
    variants = recombine(sentences, 200, 6, seed=1)
    known = set().union(*(arcs(targets) for _, targets in sentences))
    assert len({tuple(pieces) for pieces, _ in variants}) > 20
    for pieces, targets in variants:
        heads = targets["head"][:, 0].tolist()
        assert (len(pieces), heads.count(0), find_cycle(heads)) == (len(targets), 1, [])
        assert len(pieces) <= 6
        assert arcs(targets) <= known


def test_a_partly_annotated_tree_is_not_recombined():
    partial = tree_of("tre/DET/2/det volpi/NOUN/3/nsubj corrono/VERB/0/root")
    partial.words[2].head = None
    variants = recombine(sentences_of([partial, *TREES]), 80, 9, seed=1)
    assert Counter(tuple(pieces) for pieces, _ in variants if " volpi" in pieces) == {tuple(pieces_of(partial)): 20}


def test_few_trees_are_varied_and_many_are_read_a_few_times(monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setattr(pace, "affordable", lambda wanted: wanted)
    (few, notes), (many, _), (helped, _) = chosen(150), chosen(30_000), chosen(150, 30_000)
    assert few.recipe.name == "balanced"
    assert notes[0].startswith("Training takes about")
    assert few.recipe.schedule.recombined > 3
    assert (many.recipe.schedule.recombined, many.recipe.schedule.epochs) == (pytest.approx(0, abs=0.25), 2)
    assert pace.seconds(few) < pace.seconds(many) < 20 * pace.seconds(few)
    assert helped.recipe.schedule.words < 1.1 * many.recipe.schedule.words
    monkeypatch.setattr(pace, "affordable", lambda wanted: 0.6 * wanted)
    assert chosen(150)[0].recipe.schedule.words == pytest.approx(0.6 * few.recipe.schedule.words, rel=0.01)


@pytest.mark.parametrize(
    ("owner", "name", "answer", "advice"),
    [(automatic, "find_spec", None, "the extra `accurate`"), (pace, "memory", 2**31, "4 GB of memory")],
)
def test_a_machine_that_cannot_train_a_transformer_gets_a_small_model(monkeypatch, owner, name, answer, advice):
    pytest.importorskip("transformers")
    monkeypatch.setattr(owner, name, lambda *_: answer)
    plan, notes = chosen(150)
    assert plan.recipe.name == "fast"
    assert advice in notes[-1]


def test_a_student_and_a_named_recipe_stay_as_they_are():
    assert chosen(1, teacher=BUNDLED)[0].recipe == load_recipe("fast")
    plan = Plan(load_recipe("accurate"), [Treebank("trees", TREES)])
    assert automatic.settle(plan, "accurate") == (plan, [])


def test_the_command_trains_the_lower_layers_of_a_transformer_and_can_go_on_from_them(
    monkeypatch, tmp_path, train_file
):
    choose_among_tiny(monkeypatch, tiny_bert(tmp_path / "bert", "abcdefghijklmnopqrstuvwxyz"))
    run("train", "--train", train_file, "--out", tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert (model.card.recipe.name, len(model.network.encoder.pretrained.encoder.layer)) == ("balanced", 1)
    assert evaluation.las(model, TREES) > 75
    run("train", "--train", train_file, "--base", tmp_path / "model", "--out", tmp_path / "tuned")
    assert read_card(tmp_path / "tuned").recipe.fine_tuning.recombined > 0


def test_without_the_hub_the_command_trains_a_small_model(monkeypatch, tmp_path, train_file):
    pytest.importorskip("transformers")
    choose_among_tiny(monkeypatch, tmp_path / "nowhere")
    out = "--out", tmp_path / "refused"
    assert "could not be loaded" in run("train", "--train", train_file, "--recipe", "balanced", *out, status=1)
    run("train", "--train", train_file, "--out", tmp_path / "model")
    assert read_card(tmp_path / "model").recipe.name == "fast"

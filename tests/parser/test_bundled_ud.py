import pytest

import treecreeper
from testkit.support import SAMPLE_POSTS, Team, forms
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import MODEL
from treecreeper.parser import streaming
from treecreeper.parser.card import BUNDLED, WEIGHTS
from treecreeper.ud.conventions.validation import validate


@pytest.fixture(scope="module")
def model():
    return treecreeper.load(scheme="ud")


def cells(tree, form):
    word = tree.words[forms(tree).index(form)]
    return word.lemma, word.upos, word.feats, word.deprel


def test_contractions_are_multiword_tokens_with_any_apostrophe(model):
    for apostrophe in "'’´‘":
        (tree,) = model.parse([f"I don{apostrophe}t know, im gonna ask"])
        assert [token.cells.form for token in tree.multiwords] == [f"don{apostrophe}t", "im", "gonna"]
        assert [word.lemma for word in tree.words] == ["I", "do", "not", "know", ",", "I", "be", "go", "to", "ask"]


def test_a_double_contraction_is_three_words(model):
    (tree,) = model.parse(["We couldn't've stayed"])
    assert [word.lemma for word in tree.words] == ["we", "could", "not", "have", "stay"]


def test_the_labels_are_todays(model):
    (tree,) = model.parse(["We left the mice last night because of the owl."])
    assert cells(tree, "mice") == ("mouse", "NOUN", "Number=Plur", "obj")
    assert cells(tree, "left") == ("leave", "VERB", "Mood=Ind|Number=Plur|Person=1|Tense=Past|VerbForm=Fin", "root")
    assert cells(tree, "night")[3] == "obl:unmarked"
    assert cells(tree, "because")[2:] == ("ExtPos=ADP", "case")


def test_a_ud_project_gets_the_same_valid_trees(db, model):
    team = Team(db, scheme="ud")
    team.load(["We don't mind. The geese left last night!"])
    preannotate(db, team.project)
    tree = team.tree(team.lead, team.tweets[0], MODEL)
    assert tree.words == next(model.parse([tree.text])).words
    assert (len(tree.roots), len(tree.multiwords), validate(tree, "en", 5)) == (1, 1, [])


def test_workers_follow_the_scheme_too(model, monkeypatch):
    monkeypatch.setattr(streaming, "_CHUNK", 2)
    trees = list(model.parse([f"It rained. {post}" for post in SAMPLE_POSTS], threads=2))
    assert {len(tree.roots) for tree in trees} == {1}
    assert [flag for tree in trees for flag in validate(tree, "en", 5) if flag.severity == "error"] == []


def test_all_bundled_weights_are_small():
    assert sum(path.stat().st_size for path in BUNDLED.parent.glob(f"*/{WEIGHTS}")) < 30_000_000


def test_a_modal_needs_no_mood_but_another_finite_verb_does(model):
    (tree,) = model.parse(["I can't go, but she has gone."])
    assert cells(tree, "ca")[:3] == ("can", "AUX", "VerbForm=Fin")
    assert validate(tree, "en", 5) == []
    number = forms(tree).index("has") + 1
    tree.words[number - 1].feats = "VerbForm=Fin"
    assert [(flag.word, flag.rule) for flag in validate(tree, "en", 5)] == [(number, "ud:verbform-fin-without-mood")]

import pickle
import subprocess
import sys
from statistics import mean
from xml.etree import ElementTree

import pytest

import treecreeper
from testkit.support import SAMPLE_POSTS, case, forms
from treecreeper.ud import conllu


def test_importing_the_package_imports_nothing_else():
    script = "import sys, treecreeper; print(sorted(n for n in sys.modules if n.startswith(('treecreeper', 'numpy'))))"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "['treecreeper', 'treecreeper.errors']"


def test_tokens_are_kept_as_given_beside_texts(bundled):
    given, text = bundled.parse([("can't", "wait", "New\nYork"), "can't wait"])
    assert forms(given) == ["can't", "wait", "New York"]
    assert [(word.start, word.end) for word in given.words] == [(0, 5), (6, 10), (11, 19)]
    assert given.is_complete
    assert forms(text) == ["ca", "n't", "wait"]


def test_blanks_give_a_result_only_on_request(bundled):
    inputs = ["", "owls hoot", " \n", None, [], ["hi"], float("nan")]
    assert [tree.source_id for tree in bundled.parse(inputs)] == ["2", "6"]
    trees = list(bundled.parse(inputs, keep_blank=True))
    assert [len(tree.words) for tree in trees] == [0, 2, 0, 0, 0, 1, 0]
    assert (trees[0].to_conllu(), str(trees[0]), trees[0].sentences) == ("", "", [])
    assert "svg" not in trees[0]._repr_html_()


@pytest.mark.parametrize(
    ("given", "cause"),
    [(1.5, "Post 2 is of the type float"), (b"owls", "type bytes"), (["a", " "], "Token 2 of post 2")],
)
def test_what_is_no_post_is_named(bundled, given, cause):
    with pytest.raises(treecreeper.UserError, match=cause):
        list(bundled.parse(["fine", given]))


@pytest.mark.parametrize("scheme", [None, "ud"])
def test_a_word_is_found_in_the_text_as_it_was_given(scheme):
    texts = ["  👩🏽‍🚀 I can't\r\n\r\nwait,\xa0 really\t#owls ", "Owls hoot. " * 110, *SAMPLE_POSTS]
    for text, tree in zip(texts, treecreeper.load(scheme=scheme).parse(texts), strict=True):
        assert [word.id for word in tree.words] == list(range(1, len(tree.words) + 1))
        assert [text[word.start : word.end] for word in tree.words] == forms(tree)
        assert [(word.start, word.confidence) for part in tree.sentences for word in part.words] == [
            (word.start, word.confidence) for word in tree.words
        ]


def test_words_that_their_token_does_not_spell_share_its_place():
    rows = [("1", "vado", "0"), ("2-3", "nel", "_"), ("2", "in", "1"), ("3", "il", "1")]
    (tree,) = treecreeper.read_conllu("".join(f"{n}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for n, form, head in rows))
    assert [(word.start, word.end) for word in tree.words] == [(0, 4), (5, 8), (5, 8)]


def test_confidence_is_the_probability_that_the_editor_works_with(bundled, sample_trees):
    scheme = treecreeper.load(scheme="tweebank").scheme.model_copy(update={"validator_level": 1})
    bare = [tree.without_annotation() for tree in sample_trees]
    stored = bundled.annotate_under(scheme, "en", bare, with_probabilities=True)
    for tree, shares in zip(sample_trees, stored, strict=True):
        for word in tree.words:
            expected = shares.attachment(word.id, word.head, word.deprel) * shares.tag(word.id, word.upos)
            assert word.confidence == pytest.approx(expected, abs=0.01)
    plain, jumbled = bundled.parse(["She likes the owls.", "the of likes hoot a she by"])
    assert mean(word.confidence for word in plain.words) > 0.9 > mean(word.confidence for word in jumbled.words)


def test_a_tree_prints_writes_and_pickles(bundled):
    (tree,) = bundled.parse(["Owls hoot. We sleep."])
    assert conllu.read_tree(tree.to_conllu()) == tree
    assert conllu.read_tree(tree.to_conllu()).words == tree.words
    assert str(tree).splitlines()[0] == "Owls hoot. We sleep."
    assert str(tree).splitlines()[4].split()[:6] == ["4", "We", "we", "PRON", "5", "nsubj"]
    first, second = tree.sentences
    assert (first.text, second.text) == ("Owls hoot.", "We sleep.")
    assert [(word.id, word.head, word.start) for word in second.words] == [(1, 2, 11), (2, 0, 14), (3, 2, 19)]
    assert pickle.loads(pickle.dumps(tree)).words[1].confidence == tree.words[1].confidence


@pytest.mark.parametrize("name", ["14", "06", "15", "12_emoji.expected"])
def test_a_notebook_gets_a_picture_without_scripts_in_which_text_stays_text(name, tmp_path, monkeypatch):
    tree = treecreeper.read_conllu(case(name))[0]
    monkeypatch.chdir(tmp_path)
    parts = list(ElementTree.fromstring(tree._repr_html_()).iter())
    assert {part.tag.rpartition("}")[2] for part in parts} == {"div", "svg", "g", "rect", "path", "text"}
    drawn = [part.text for part in parts if part.get("class") == "form"]
    assert [form for form in drawn if not form.startswith("[")] == forms(tree)

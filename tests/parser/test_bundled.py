import json
import os
import subprocess
import sys
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treecreeper
from testkit.support import SAMPLE_POSTS, case_text, case_tree, forms, heads
from treecreeper import process
from treecreeper.parser import streaming
from treecreeper.parser.card import BUNDLED, WEIGHTS
from treecreeper.parser.suggestions.probabilities import Probabilities, pack_all
from treecreeper.ud import conllu
from treecreeper.ud.text import one_line


def parse_one(model, text):
    return next(model.parse([text]))


def assert_sound(tree, text):
    assert conllu.read_tree(conllu.write(tree)) == tree
    assert tree.spelling().split() == text.split()
    assert tree.is_complete
    assert all((word.head == 0) == (word.deprel == "root") for word in tree.words)


def test_emoji_stay_whole(bundled):
    tree, expected = parse_one(bundled, case_text("12_emoji.txt")), case_tree("12_emoji.expected")
    assert (forms(tree), tree.spelling(), tree.comment("text")) == (forms(expected), expected.text, expected.text)


def test_abbreviations_addresses_and_dates(bundled):
    assert forms(parse_one(bundled, case_text("27_tokenizer.txt"))) == case_text("27_tokenizer.expected").split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("she doesn´t care", "she does n´t care"),
        ("it‘s a ‘rare’ bird", "it ‘s a ‘ rare ’ bird"),
        ("a 'rare' bird and 'two more'", "a ' rare ' bird and ' two more '"),
        ("my point is:::this", "my point is ::: this"),
        ("try birdseed.co.uk, it's cheap", "try birdseed.co.uk , it 's cheap"),
        ("ask r/WhatsThisBird first", "ask r/WhatsThisBird first"),
        ("TL;DR: owls win", "TL;DR : owls win"),
        ("what a surprise /s", "what a surprise /s"),
        ("no idea ¯\\_(ツ)_/¯", "no idea ¯\\_(ツ)_/¯"),
        ("it flew\u200b! wow", "it flew\u200b ! wow"),
        ("वह उल्लू है। so cool।", "वह उल्लू है । so cool ।"),
    ],
)
def test_what_people_type(bundled, text, expected):
    assert forms(parse_one(bundled, text)) == expected.split()


def test_lemmas_are_true_ones(bundled):
    tree = parse_one(bundled, "I´ve seen mice running and children approving in London")
    assert " ".join(word.lemma for word in tree.words) == "I have see mouse run and child approve in London"


@pytest.mark.parametrize("scheme", ["tweebank", "ud"])
def test_an_address_is_its_own_lemma(scheme):
    written = ["http://t.co/xYzs", "Owl.Watchers@Example.com", "@BarnOwls"]
    tree = parse_one(treecreeper.load(scheme=scheme), "See {} or mail {} {}".format(*written))
    assert [word.lemma for word in tree.words if word.form in written] == written


@pytest.mark.parametrize("scheme", ["tweebank", "ud"])
def test_a_stop_of_any_script_is_punctuation_in_its_own_sentence(scheme):
    marks = "।。؟…"
    trees = treecreeper.load(scheme=scheme).parse(f"I love this song{mark} It is so cool" for mark in marks)
    stops = [tree.words[4] for tree in trees]
    assert [(stop.lemma, stop.upos, stop.head) for stop in stops] == [(mark, "PUNCT", 2) for mark in marks]


def test_invisible_characters_stay_inside_their_words(bundled):
    text = json.loads(case_text("24_invisible_nfd.jsonl"))["text"]
    assert forms(parse_one(bundled, text)) == text.split()


def test_real_addresses_are_read_like_pseudonyms(bundled):
    real = parse_one(bundled, "RT @some_one: look at this (https://example.org/a?b=1,2) @x.bsky.social!")
    replaced = parse_one(bundled, "RT @USER1: look at this (URL2) @USER3!")
    assert [(w.upos, w.head, w.deprel) for w in real.words] == [(w.upos, w.head, w.deprel) for w in replaced.words]


def test_each_sentence_has_a_root(bundled):
    assert len(parse_one(bundled, "The bus is gone. I will walk home.").roots) == 2


@given(
    st.text(
        st.characters(exclude_categories=["Cs"], exclude_characters="\0")
        | st.sampled_from("a @/.\u200d\u0301\ufe0f🇵_\t")
    )
)
def test_any_text_gives_a_tree_that_spells_it(bundled, text):
    trees = list(bundled.parse([text]))
    assert len(trees) == bool(text.strip())
    for tree in trees:
        assert_sound(tree, text)
        assert tree.comment("text") == one_line(text)


def test_odd_posts_do_not_stop_a_run(bundled):
    posts = ["", "😀😀", "   ", "so very long. " * 700, "x" * 20_000, "fine"]
    trees = list(bundled.parse(posts))
    assert [tree.comment("sent_id") for tree in trees] == ["2", "4", "5", "6"]
    for tree in trees:
        assert_sound(tree, posts[int(tree.comment("sent_id")) - 1])


def test_workers_keep_the_order_and_read_no_further_than_they_must(bundled, monkeypatch):
    monkeypatch.setattr(streaming, "_CHUNK", 7)
    endless = (f"post number {number}" for number in count())
    assert [tree.text for tree in islice(bundled.parse(endless, threads=2), 60)] == [
        f"post number {n}" for n in range(60)
    ]


HOST_PROGRAM = """
import gc, os

def settings():
    return gc.isenabled(), gc.get_threshold(), dict(os.environ)

before = settings()
import treecreeper
from treecreeper.parser import streaming

model = treecreeper.load()
tokenize, during = model.tokenize, []
model.tokenize = lambda texts: during.append(settings()) or tokenize(texts)
streaming._CHUNK = 2
assert len(list(model.parse(["owls hoot"] * 4, threads=2))) == 4
assert [*during, settings()] == [before, before]
"""


def test_the_library_leaves_the_garbage_collector_and_environment_alone():
    # This process may have been tuned by a command's test, which would hide the same change in the child.
    environment = {name: value for name, value in os.environ.items() if name not in process._ENVIRONMENT}
    subprocess.run([sys.executable, "-c", HOST_PROGRAM], env=environment, check=True)


def test_given_cells_stay(bundled):
    tree = case_tree("16", 1)
    tree.words[0].head, tree.words[2].upos = 3, "X"
    bundled.annotate([tree])
    assert (heads(tree), tree.words[2].upos, tree.is_complete) == ([3, 0, 2], "X", True)


def test_probabilities_are_distributions_and_survive_storage(bundled):
    (tree,) = bundled.tokenize(SAMPLE_POSTS[:1])
    (probabilities,) = bundled.predictor.fill([tree], single_root=False, with_probabilities=True)
    stored = Probabilities.from_bytes(probabilities.to_bytes())
    assert np.allclose(stored.arcs.sum(axis=1), 1, atol=0.01)
    assert np.allclose(stored.tags.sum(axis=1), 1, atol=0.01)
    for number, word in enumerate(tree.words, 1):
        assert stored.relation_choices(number, word.head)[0][0] == word.deprel
        expected = probabilities.attachment(number, word.head, word.deprel)
        assert stored.attachment(number, word.head, word.deprel) == pytest.approx(expected, abs=0.01)


def test_the_card_gives_the_licence_and_the_weights_are_small(bundled):
    assert "CC BY-NC-SA 4.0" in bundled.card.licence
    assert any("Tweebank" in credit for credit in bundled.card.credits)
    assert (BUNDLED / WEIGHTS).stat().st_size < 20_000_000


def test_packing_many_trees_at_once_stores_each_as_it_would_be_alone(bundled):
    trees = bundled.tokenize([*SAMPLE_POSTS[:6], "the owl is back", "I hate my bus", "so very long. " * 100])
    found = bundled.predictor.fill(trees, single_root=False, with_probabilities=True)
    *packed, too_long = pack_all(found)
    assert too_long is None
    for tree, probabilities, stored in zip(trees, found, packed, strict=False):
        alone, together = map(Probabilities.from_bytes, (probabilities.to_bytes(), stored))
        np.testing.assert_equal(vars(together), vars(alone))
        right = sum(probabilities.attachment(n, word.head, word.deprel) for n, word in enumerate(tree.words, 1))
        assert probabilities.expected_right(tree.words) == pytest.approx(right)
